SELECT
    l.watershed_group_code AS wsg, u.blue_line_key, u.downstream_route_measure, u.upstream_route_measure,
    upper(trim(u.species_code)) AS species_code, u.spawning::float8, u.rearing::float8
FROM {user_habitat_classification} u
JOIN {schema}.wsg_lines l ON l.blue_line_key = u.blue_line_key
    AND least(u.downstream_route_measure, u.upstream_route_measure) <= l.measure_max + 2
    AND greatest(u.downstream_route_measure, u.upstream_route_measure) >= l.measure_min - 2
WHERE l.watershed_group_code = ANY (%(wsgs)s)
