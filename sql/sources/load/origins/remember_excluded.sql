INSERT INTO fishway.excluded_records AS e
SELECT DISTINCT ON (1) o.observation_key, o.species_code, o.observation_date, o.blue_line_key, o.downstream_route_measure,
    ARRAY(
        SELECT twin.observation_key FROM bcfishobs.observations twin
        WHERE twin.blue_line_key = o.blue_line_key AND twin.species_code = o.species_code
            AND twin.observation_date IS NOT DISTINCT FROM o.observation_date
            AND abs(twin.downstream_route_measure - o.downstream_route_measure) <= %(metres)s
            AND twin.observation_key <> o.observation_key
    )
FROM bcfishobs.observations o
WHERE o.observation_key IN (SELECT observation_key FROM bcfishpass.observation_exclusions)
ON CONFLICT (observation_key) DO UPDATE
SET (species_code, observation_date, blue_line_key, downstream_route_measure, twins) = (
    excluded.species_code, excluded.observation_date, excluded.blue_line_key, excluded.downstream_route_measure, excluded.twins
)
WHERE (e.species_code, e.observation_date, e.blue_line_key, e.downstream_route_measure) IS DISTINCT FROM (
    excluded.species_code, excluded.observation_date, excluded.blue_line_key, excluded.downstream_route_measure
)
