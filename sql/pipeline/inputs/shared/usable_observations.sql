SELECT
    observation_key, species_code, observation_date::text, blue_line_key, downstream_route_measure,
    wscode::text AS wscode_ltree, localcode::text AS localcode_ltree, watershed_group_code
FROM {observations} o
WHERE blue_line_key IS NOT NULL AND downstream_route_measure IS NOT NULL AND NOT EXISTS (
    SELECT FROM {observation_exclusions} e
    WHERE e.observation_key = o.observation_key AND (e.data_error OR e.release_exclude)
)
