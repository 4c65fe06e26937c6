SELECT
    u.origin, u.sheet, u.line, u.row_key, u.blue_line_key, 'stream of ' || u.cabd_id AS subject,
    coalesce(b.watershed_group_code, named.watershed_group_code, nearest.watershed_group_code) AS wsg,
    CASE
        WHEN p.cabd_id IS NULL THEN 'no_such_record'
        WHEN u.blue_line_key IS NULL THEN 'says_nothing'
        WHEN is_excluded THEN 'excluded'
        WHEN named.watershed_group_code IS NULL THEN 'no_such_line'
        WHEN b.barrier_id IS NULL THEN 'crossing_not_placed'
        WHEN b.blue_line_key <> u.blue_line_key THEN 'contradicted'
        WHEN ST_Distance(b.geom, p.geom) > %(far_m)s THEN 'moved_far'
    END AS fate,
    'dam or waterfall' AS record, 'blue_line_key' AS blank, ST_Distance(b.geom, p.geom) AS distance_m,
    CASE WHEN is_excluded THEN 'cabd_exclusions' ELSE 'line ' || u.blue_line_key END AS other
FROM ({own}) u
{cabd_record}
LEFT JOIN LATERAL (
    SELECT watershed_group_code FROM {fwa_stream_networks_sp} s
    WHERE s.blue_line_key = u.blue_line_key ORDER BY ST_Distance(s.geom, p.geom) LIMIT 1
) named ON true
