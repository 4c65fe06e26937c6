SELECT
    watershed_group_code AS wsg, species_code, blue_line_key, downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text
FROM {schema}.observations_above
WHERE watershed_group_code = ANY (%(wsgs)s)
