-- The barriers on streams where groups meet. Each keeps its own id, where a tributary's is made from its code.
SELECT
    watershed_group_code, aggregated_crossings_id, blue_line_key, downstream_route_measure, wscode_ltree::text,
    localcode_ltree::text
FROM {schema}.barrier_branches
WHERE watershed_group_code = ANY (%s) AND NOT starts_with(aggregated_crossings_id, watershed_group_code || ' ')
