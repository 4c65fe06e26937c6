-- Those of the group wsg. A broken feature should fail its own group, not the survey of them all.
SELECT * FROM {fwa_stream_networks_sp} s
WHERE watershed_group_code = wsg AND (blue_line_key, downstream_route_measure, upstream_route_measure) IS NOT NULL
