-- Only needed if some crossing of the group stands where another drains through it.
SELECT
    aggregated_crossings_id, blue_line_key, downstream_route_measure, wscode_ltree::text, localcode_ltree::text {lists}
FROM {schema}.barrier_branches
WHERE watershed_group_code = ANY (%s) AND EXISTS (
    SELECT FROM (SELECT %s::text AS wsg) own
    JOIN {schema}.crossings c ON c.watershed_group_code = wsg
    JOIN {schema}.wsg_drainage d ON d.below_group_code = wsg AND d.blue_line_key = c.blue_line_key
)
