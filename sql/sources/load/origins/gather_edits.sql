-- Edits that undo each other cancel out. `surplus` counts the copies of a row that the table had and has not.
CREATE TEMP TABLE edited AS
SELECT {key}::bigint AS key, jsonb_strip_nulls(side.cells) AS cells, sum(side.sign) AS surplus
FROM fishway.sql_edits e
CROSS JOIN LATERAL (VALUES (1, e.before), (-1, e.after)) side (sign, cells)
CROSS JOIN jsonb_populate_record(NULL::{table}, side.cells) t
WHERE e.table_name = {qualified} AND side.cells IS NOT NULL AND {key} IS NOT NULL
GROUP BY 1, 2
HAVING sum(side.sign) <> 0;
ANALYZE edited;

CREATE TEMP TABLE typed AS
SELECT {key}::bigint AS key, jsonb_strip_nulls(fishway.cells(t)) AS cells
FROM {table} t WHERE {key} IN (SELECT key FROM edited);

CREATE TEMP TABLE overruled AS
SELECT origin_id, kind, key FROM fishway.claims WHERE table_name = {qualified} AND key IN (SELECT key FROM edited);
ANALYZE typed, overruled;

-- Origins whose rows were the table's get them back as they were before the edits.
INSERT INTO fishway.origin_rows (origin_id, key, cells)
SELECT origin_id, key, cells
FROM overruled c
JOIN (
    SELECT key, cells FROM (SELECT key, cells, surplus FROM edited UNION ALL SELECT key, cells, 1 FROM typed) both_sides
    GROUP BY key, cells HAVING sum(surplus) > 0
) original USING (key)
WHERE NOT EXISTS (SELECT FROM fishway.origin_rows r WHERE r.origin_id = c.origin_id AND r.key = c.key);

INSERT INTO fishway.origin_rows (origin_id, key, cells)
SELECT {origin}, key, cells FROM typed
UNION ALL
(SELECT {origin}, key, NULL::jsonb FROM overruled WHERE kind <> 'sql' EXCEPT SELECT {origin}, key, NULL FROM typed);

UPDATE fishway.origins
SET loaded_at = (SELECT max(edited_at) FROM fishway.sql_edits WHERE table_name = {qualified})
WHERE origin_id = {origin};
DELETE FROM fishway.sql_edits WHERE table_name = {qualified};
