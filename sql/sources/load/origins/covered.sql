-- How many rows in force each of the loading origins is about to cover, by the origin that they came from.
WITH top AS MATERIALIZED (
    SELECT DISTINCT ON (key) key, origin_id
    FROM fishway.claims
    WHERE table_name = {qualified} AND key IN (SELECT key FROM {keys})
    ORDER BY key, load_order DESC, origin_id DESC
)
SELECT g.origin_id, o.kind, o.origin, count(*)
FROM top
JOIN given g USING (key)
JOIN fishway.origins o ON o.origin_id = top.origin_id
WHERE top.origin_id <> ALL ({origins}) AND o.load_order >= 0
GROUP BY 1, 2, 3
ORDER BY 1, 4 DESC, 3
