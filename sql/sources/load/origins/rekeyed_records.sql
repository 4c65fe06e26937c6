-- For each exclusion whose record is gone, the records that may be it under a new key, the likeliest first.
WITH written AS MATERIALIZED (
    SELECT cells ->> 'observation_key' AS observation_key, cells
    FROM fishway.fix_rows('bcfishpass.observation_exclusions')
    WHERE in_force AND origin_kind <> 'implied'
)
SELECT e.observation_key, o.observation_key, w.cells, o.observation_key IS NOT DISTINCT FROM e.followed_to
FROM fishway.excluded_records e
JOIN written w USING (observation_key)
JOIN bcfishobs.observations o ON o.blue_line_key = e.blue_line_key AND o.species_code = e.species_code
    AND o.observation_date IS NOT DISTINCT FROM e.observation_date
    AND abs(o.downstream_route_measure - e.downstream_route_measure) <= %(metres)s
WHERE NOT EXISTS (SELECT FROM bcfishobs.observations same WHERE same.observation_key = e.observation_key)
    AND o.observation_key <> ALL (e.twins) AND o.source IS DISTINCT FROM 'user_observations'
ORDER BY o.observation_key IN (SELECT observation_key FROM written) DESC,
    abs(o.downstream_route_measure - e.downstream_route_measure), 1, 2
