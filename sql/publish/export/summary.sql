-- Sums of numerics are exact, so the order in which rows are read cannot change the last digit.
SELECT
    s.watershed_group_code,
    x.species_code,
    round(sum(s.km), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.access > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.spawning > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.rearing > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.spawning > 0 OR x.rearing > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (
        WHERE (x.spawning > 0 OR x.rearing > 0) AND s.barriers_anthropogenic_dnstr <> ''
    ), 0), 3)
FROM (SELECT *, length_metre::numeric * 0.001 AS km FROM {schema}.streams_vw) AS s,
    LATERAL (VALUES {species}) AS x (species_code, access, spawning, rearing)
WHERE s.watershed_group_code = ANY({groups}) AND x.access <> -9
GROUP BY s.watershed_group_code, x.species_code
ORDER BY s.watershed_group_code COLLATE "C", x.species_code COLLATE "C"
