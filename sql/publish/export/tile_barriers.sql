-- One group's barriers that close a stream to some species. Structures are in the crossings layer.
SELECT
    barrier_id,
    barrier_source,
    barrier_subtype,
    array_to_string(blocks_species, ';'),
    attributes ->> 'name',
    CASE barrier_source WHEN 'GRADIENT' THEN 12 WHEN 'SUBSURFACE_FLOW' THEN 11 ELSE 8 END AS min_zoom,
    ST_X(geom),
    ST_Y(geom)
FROM {schema}.barriers
WHERE watershed_group_code = {wsg}
    AND geom IS NOT NULL
    AND cardinality(blocks_species) > 0
    AND coalesce(attributes ->> 'effect' = 'closes', barrier_source = ANY({sources}::text[]))
ORDER BY barrier_id COLLATE "C"
