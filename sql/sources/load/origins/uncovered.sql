-- The fixes that are in force for the keys in `released`, counted by origin.
SELECT kind, origin, count(*)
FROM (
    SELECT DISTINCT ON (key) o.origin_id, o.kind, o.origin, r.cells IS NOT NULL AS has_row
    FROM fishway.origin_rows r JOIN fishway.origins o USING (origin_id)
    WHERE o.table_name = {qualified} AND key IN (SELECT key FROM released)
    ORDER BY key, o.load_order DESC, o.origin_id DESC
) top
WHERE has_row AND origin_id <> ALL ({origins})
GROUP BY 1, 2
ORDER BY 3 DESC, 2
