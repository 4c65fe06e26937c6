SELECT u.*, format('%%s seen on line %%s', u.species_code, position) AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN o.observation_key IS NULL THEN 'not_copied'
        WHEN EXISTS (
            SELECT FROM {observation_exclusions} e
            WHERE e.observation_key = o.observation_key AND (e.data_error OR e.release_exclude)
        ) THEN 'excluded'
        WHEN NOT %(presence)s::jsonb -> wsg ? lower(coalesce(%(aliases)s::jsonb ->> u.species_code, u.species_code))
            THEN 'species_absent'
    END AS fate,
    'observation_exclusions' AS other
FROM ({positioned}) u
LEFT JOIN LATERAL (
    SELECT observation_key FROM {observations} o
    WHERE o.blue_line_key = u.blue_line_key AND o.downstream_route_measure = u.downstream_route_measure
        AND o.species_code = u.species_code AND o.observation_date IS NOT DISTINCT FROM u.observation_date
    LIMIT 1
) o ON true
