SELECT
    watershed_group_code, aggregated_crossings_id, blue_line_key, downstream_route_measure, wscode_ltree::text,
    localcode_ltree::text {lists}
FROM {schema}.barrier_branches
WHERE watershed_group_code = ANY (%s)
