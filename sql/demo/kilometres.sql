SELECT
    x.species,
    sum(s.length_metre * (x.access > 0)::int) / 1000 AS "accessible km",
    sum(s.length_metre * (x.spawning > 0)::int) / 1000 AS "spawning km",
    sum(s.length_metre * (x.rearing > 0)::int) / 1000 AS "rearing km"
FROM {schema}.streams_vw AS s,
    LATERAL (VALUES {species}) AS x (species, access, spawning, rearing)
WHERE x.access <> -9
GROUP BY x.species
ORDER BY x.species
