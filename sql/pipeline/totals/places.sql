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
