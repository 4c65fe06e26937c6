-- The crossings that other groups add to, with their stored lists.
SELECT
    t.watershed_group_code, t.aggregated_crossings_id, c.*, x.is_barrier, x.parent_id {reaches} {lists}
FROM {schema}.crossings_totals t
CROSS JOIN LATERAL (
    SELECT * FROM {schema}.crossings_context x
    WHERE (x.watershed_group_code, x.aggregated_crossings_id) = (t.watershed_group_code, t.aggregated_crossings_id)
    OFFSET 0
) x
CROSS JOIN LATERAL (
    SELECT barrier_status, blue_line_key, watershed_key, downstream_route_measure, wscode_ltree::text, localcode_ltree::text
    FROM ({places}) c WHERE c.aggregated_crossings_id = t.aggregated_crossings_id
    OFFSET 0
) c
WHERE t.is_reached AND t.watershed_group_code = ANY (%s)
