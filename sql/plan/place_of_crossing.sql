-- A crossing, with the segment just above it. A crossing within 1 m of a segment's end does not cut it.
SELECT s.segmented_stream_id, c.linear_feature_id, c.watershed_key, c.blue_line_key,
    c.downstream_route_measure, c.wscode_ltree::text, c.localcode_ltree::text, c.watershed_group_code
FROM {schema}.crossings c
LEFT JOIN LATERAL (
    SELECT segmented_stream_id
    FROM {schema}.streams s
    WHERE s.watershed_group_code = c.watershed_group_code
        AND s.blue_line_key = c.blue_line_key
        AND s.downstream_route_measure <= c.downstream_route_measure + 1
        AND s.upstream_route_measure >= c.downstream_route_measure - 1
    ORDER BY s.downstream_route_measure DESC
    LIMIT 1
) s ON true
WHERE c.aggregated_crossings_id = %(id)s
