SELECT
    watershed_group_code, aggregated_crossings_id, c.barrier_status, c.blue_line_key, c.watershed_key,
    c.downstream_route_measure, c.wscode_ltree::text, c.localcode_ltree::text, x.is_barrier, x.parent_id {reaches}
FROM ({places}) c
JOIN {schema}.crossings_context x USING (watershed_group_code, aggregated_crossings_id)
WHERE watershed_group_code = ANY (%s)
