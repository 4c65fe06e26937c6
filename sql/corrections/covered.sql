-- Own rows that another row with the same key lies over, unless that one says the same.
WITH every_row AS MATERIALIZED (SELECT * FROM fishway.fix_rows(%(table)s))
SELECT
    origin, sheet, line, cells ->> 'watershed_group_code' AS wsg, covered_by, 'covered' AS fate,
    (SELECT string_agg(cells ->> name, ' ') FROM unnest(%(key)s::text[]) name) AS subject
FROM every_row r
WHERE NOT in_force AND origin_kind = 'file'
    AND NOT EXISTS (SELECT FROM every_row other WHERE other.in_force AND other.cells = r.cells)
