SELECT
    watershed_group_code, blue_line_key, downstream_route_measure, upstream_route_measure,
    watershed_key, stream_magnitude, wscode_ltree::text, localcode_ltree::text
FROM {fwa_stream_networks_sp} s
WHERE blue_line_key = ANY (%(lines)s) AND (watershed_group_code, downstream_route_measure, upstream_route_measure) IS NOT NULL
