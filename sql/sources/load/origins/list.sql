WITH shared AS (SELECT table_name FROM fishway.origins GROUP BY 1 HAVING count(*) > 1),
covered AS (
    SELECT origin_id, count(*) AS keys
    FROM (
        SELECT origin_id, key, rank() OVER (PARTITION BY table_name, key ORDER BY load_order DESC, origin_id DESC)
        FROM fishway.claims WHERE table_name IN (SELECT * FROM shared)
    ) c
    WHERE rank > 1 AND (origin_id, key) NOT IN (SELECT origin_id, key FROM fishway.origin_rows WHERE cells IS NULL)
    GROUP BY 1
),
removed AS (SELECT origin_id, count(*) AS keys FROM fishway.origin_rows WHERE cells IS NULL GROUP BY 1),
held AS (SELECT origin_id, sum(cardinality(keys)) AS keys FROM fishway.origin_keys GROUP BY 1)
SELECT table_name, kind, origin, max(loaded_at),
    sum(coalesce(held.keys, 0) - coalesce(removed.keys, 0))::bigint,
    sum(coalesce(covered.keys, 0))::bigint, sum(coalesce(removed.keys, 0))::bigint
FROM fishway.origins
LEFT JOIN held USING (origin_id)
LEFT JOIN covered USING (origin_id)
LEFT JOIN removed USING (origin_id)
WHERE to_regclass(table_name) IS NOT NULL
GROUP BY 1, 2, 3
ORDER BY 1, max(load_order)
