-- Lengths are summed as whole micrometres, so the order in which rows are read cannot change the last digit.
-- Segments with the same codes are added up first, since there are few such kinds.
SELECT
    s.watershed_group_code,
    x.species_code,
    round(sum(s.km), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.access > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.spawning > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.rearing > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE x.spawning > 0 OR x.rearing > 0), 0), 3),
    round(coalesce(sum(s.km) FILTER (WHERE (x.spawning > 0 OR x.rearing > 0) AND s.is_above_barrier), 0), 3)
FROM (
    SELECT watershed_group_code, barriers_anthropogenic_dnstr <> '' AS is_above_barrier, {codes},
        sum((length_metre * 1e6)::int8) * 1e-9 AS km
    FROM {schema}.streams_vw
    WHERE watershed_group_code = ANY({groups})
    GROUP BY 1, 2, {codes}
) AS s,
    LATERAL (VALUES {species}) AS x (species_code, access, spawning, rearing)
WHERE x.access <> -9
GROUP BY s.watershed_group_code, x.species_code
ORDER BY s.watershed_group_code COLLATE "C", x.species_code COLLATE "C"
