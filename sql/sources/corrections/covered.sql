-- Own rows that another row with the same key lies over, unless the model would read the same from that one.
WITH every_row AS MATERIALIZED ({wanted_rows}),
meanings AS MATERIALIZED (
    SELECT *, (cells - %(unread)s::text[])::text AS meaning FROM every_row
    WHERE EXISTS (SELECT FROM every_row WHERE NOT in_force AND origin_kind = 'file')
)
SELECT
    origin, sheet, line, row_key, cells ->> 'watershed_group_code' AS wsg, 'covered' AS fate,
    CASE WHEN starts_with(covered_by, sheet || ',') THEN 'a later ' ELSE '' END || covered_by AS covered_by,
    (SELECT 'row for ' || string_agg(name || ' ' || (cells ->> name), ', ') FROM unnest(%(key)s::text[]) name) AS subject
FROM meanings
WHERE NOT in_force AND origin_kind = 'file' AND meaning NOT IN (SELECT meaning FROM meanings WHERE in_force)
