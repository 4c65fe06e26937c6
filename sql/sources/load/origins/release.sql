-- Withdraw the claims in `released`. Only the arrays that hold one are written again.
DELETE FROM fishway.origin_rows r USING released d WHERE r.origin_id = d.origin_id AND r.key = d.key;

WITH held AS MATERIALIZED (
    SELECT k.ctid AS chunk, origin_id, key
    FROM fishway.origin_keys k CROSS JOIN fishway.keys_in(k.keys) AS key
    WHERE origin_id = ANY (ARRAY(SELECT DISTINCT origin_id FROM released))
),
hit AS MATERIALIZED (SELECT DISTINCT chunk FROM held JOIN released USING (origin_id, key)),
gone AS (DELETE FROM fishway.origin_keys WHERE ctid = ANY (ARRAY(SELECT chunk FROM hit)))
INSERT INTO fishway.origin_keys
SELECT origin_id, array_agg(key ORDER BY key)
FROM held h
JOIN hit USING (chunk)
WHERE NOT EXISTS (SELECT FROM released d WHERE d.origin_id = h.origin_id AND d.key = h.key)
GROUP BY chunk, origin_id;
