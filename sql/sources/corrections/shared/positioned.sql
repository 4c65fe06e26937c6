-- Own rows with the feature at their position. `misplaced` is the fate of a row that has no modelled one.
SELECT
    u.*, format('%%s at %%s m', u.blue_line_key, round(u.downstream_route_measure::numeric, 1)) AS position,
    coalesce(host.watershed_group_code, u.watershed_group_code) AS wsg,
    host.blue_line_key <> host.watershed_key AS is_side_channel,
    extent.measure_min, extent.measure_max,
    CASE
        WHEN extent.measure_min IS NULL THEN 'no_such_line'
        WHEN host.linear_feature_id IS NULL THEN 'off_its_line'
        WHEN host.watershed_group_code = ANY (%(modelled)s) AND NOT EXISTS (
            SELECT FROM {schema}.streams s
            WHERE s.blue_line_key = u.blue_line_key AND s.linear_feature_id = host.linear_feature_id
        ) THEN 'unmodelled_feature'
    END AS misplaced
FROM ({own}) u
CROSS JOIN LATERAL (
    SELECT min(measure_min) AS measure_min, max(measure_max) AS measure_max
    FROM {schema}.wsg_lines l WHERE l.blue_line_key = u.blue_line_key
) extent
LEFT JOIN LATERAL (
    SELECT * FROM {fwa_stream_networks_sp} s
    WHERE s.blue_line_key = u.blue_line_key
        AND s.downstream_route_measure <= u.downstream_route_measure + 0.001
        AND u.downstream_route_measure + 0.001 < s.upstream_route_measure
    ORDER BY s.downstream_route_measure DESC LIMIT 1
) host ON true
