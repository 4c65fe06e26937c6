SELECT
    watershed_group_code, aggregated_crossings_id, c.barrier_status, c.blue_line_key, c.watershed_key, c.downstream_route_measure,
    c.wscode_ltree::text, c.localcode_ltree::text, x.is_barrier, x.parent_id {reaches}
FROM (
    SELECT
        watershed_group_code, aggregated_crossings_id, barrier_status, blue_line_key, watershed_key,
        downstream_route_measure, wscode_ltree, localcode_ltree
    FROM {schema}.crossings
    UNION ALL
    -- A user's own points that label a reach are no crossings, but they end the totals below them too.
    SELECT
        watershed_group_code, barrier_id, passability, blue_line_key, coalesce(watershed_key, blue_line_key),
        downstream_route_measure, wscode_ltree, localcode_ltree
    FROM {schema}.barriers WHERE barrier_source <> ALL ({built_sources}::text[])
) c
JOIN {schema}.crossings_context x USING (watershed_group_code, aggregated_crossings_id)
WHERE watershed_group_code = ANY (%s)
