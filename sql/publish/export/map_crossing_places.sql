-- The crossings of some groups, with the barriers below each.
SELECT aggregated_crossings_id AS id, blue_line_key, downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text, x.barriers_anthropogenic_dnstr
FROM {schema}.crossings
LEFT JOIN {schema}.crossings_context x USING (watershed_group_code, aggregated_crossings_id)
WHERE watershed_group_code = ANY (%s)
