SELECT
    u.origin, u.sheet, u.line, u.blue_line_key, u.measure_min, u.measure_max, u.wsg,
    'start point of crossing ' || u.aggregated_crossings_id AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN c.geom IS NULL THEN 'no_such_crossing'
        WHEN c.blue_line_key = c.watershed_key THEN 'not_on_side_channel'
    END AS fate
FROM ({positioned}) u
LEFT JOIN {schema}.crossings c ON c.aggregated_crossings_id = u.aggregated_crossings_id
