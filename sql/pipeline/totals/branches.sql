SELECT
    watershed_group_code, aggregated_crossings_id, blue_line_key, downstream_route_measure, wscode_ltree::text,
    localcode_ltree::text, starts_with(aggregated_crossings_id, watershed_group_code || ' ') AS is_tributary,
    {place} AS place {counts}
FROM (SELECT * FROM {schema}.barrier_branches WHERE watershed_group_code = ANY (%s)) b
