SELECT
    s.watershed_group_code AS "group",
    x.species,
    sum(s.length_metre) / 1000 AS stream_km,
    sum(s.length_metre * (x.access > 0)::int) / 1000 AS accessible_km,
    sum(s.length_metre * (x.spawning > 0)::int) / 1000 AS spawning_km,
    sum(s.length_metre * (x.rearing > 0)::int) / 1000 AS rearing_km
FROM {schema}.streams_vw AS s,
    LATERAL (VALUES {species}) AS x (species, access, spawning, rearing)
WHERE x.access <> -9
GROUP BY s.watershed_group_code, x.species
ORDER BY s.watershed_group_code, x.species
