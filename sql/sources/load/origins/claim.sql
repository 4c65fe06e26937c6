-- The arrays compress best if the pairs come in the order of their keys.
WITH held AS MATERIALIZED (SELECT origin_id, key FROM fishway.claims WHERE origin_id = ANY ({origins}))
INSERT INTO fishway.origin_keys
SELECT origin_id, array_agg(key)
FROM (
    SELECT origin_id, key, row_number() OVER () / 10000 AS chunk
    FROM ({pairs}) p
    WHERE NOT EXISTS (SELECT FROM held h WHERE h.origin_id = p.origin_id AND h.key = p.key)
) numbered
GROUP BY origin_id, chunk
RETURNING cardinality(keys)
