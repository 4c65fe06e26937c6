-- A segment's start, or a measure on a blue line.
SELECT segmented_stream_id, linear_feature_id, watershed_key, blue_line_key,
    coalesce(%(measure)s::float8, downstream_route_measure) AS downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text, watershed_group_code
FROM {schema}.streams
WHERE blue_line_key = %(line)s::int8
    AND (
        segmented_stream_id = %(id)s
        OR (downstream_route_measure <= %(measure)s + 0.001 AND %(measure)s + 0.001 < upstream_route_measure)
    )
LIMIT 1
