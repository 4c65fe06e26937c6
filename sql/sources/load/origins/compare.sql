-- The keys whose rows differ. A digest of a row's binary form tells apart the last bit of a float.
DROP TABLE IF EXISTS pg_temp.changing;
CREATE TEMP TABLE changing AS
SELECT DISTINCT key
FROM (
    SELECT {key}::bigint AS key, md5(record_send(ROW({columns})))::uuid AS digest, 1 AS side FROM {rows} t
    UNION ALL
    SELECT {key}, md5(record_send(ROW({columns})))::uuid, -1 FROM {table} t WHERE {key} IN (SELECT key FROM {keys})
) both_sides
GROUP BY key, digest
HAVING sum(side) <> 0;
ANALYZE changing;
