SELECT
    watershed_group_code, aggregated_crossings_id, blue_line_key, downstream_route_measure, wscode_ltree::text,
    localcode_ltree::text, {place} AS place {counts}
FROM (SELECT * FROM {schema}.barrier_branches WHERE watershed_group_code = ANY (%s)) b
