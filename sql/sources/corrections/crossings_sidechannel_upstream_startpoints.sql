SELECT
    u.origin, u.sheet, u.line, u.row_key, u.blue_line_key, u.measure_min, u.measure_max, u.wsg,
    'start point of crossing ' || u.aggregated_crossings_id AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN c.geom IS NULL THEN 'no_such_crossing'
        WHEN c.blue_line_key = c.watershed_key THEN 'not_on_side_channel'
    END AS fate
FROM ({positioned}) u
LEFT JOIN (
    SELECT DISTINCT ON (other_id) other_id, aggregated_crossings_id FROM {ids} i
    WHERE other_id IN (SELECT aggregated_crossings_id FROM {table})
    ORDER BY other_id, preference
) named ON named.other_id = u.aggregated_crossings_id
LEFT JOIN {schema}.crossings c ON c.aggregated_crossings_id = named.aggregated_crossings_id
