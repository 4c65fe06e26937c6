-- For each key of a table, a number that moves when its rows do, or an origin that claims it.
WITH versions AS MATERIALIZED (
    SELECT origin_id, hashtextextended(o::text, 0) AS version FROM fishway.origins o WHERE table_name = %s
)
SELECT key, bit_xor(hashint8extended(key, version))
FROM (
    SELECT unnest(keys) AS key, version FROM versions JOIN fishway.origin_keys USING (origin_id)
    UNION ALL
    SELECT {key}, hashtextextended(concat(t.xmin, t.ctid), 0) FROM {table} t
) suppliers
GROUP BY key
