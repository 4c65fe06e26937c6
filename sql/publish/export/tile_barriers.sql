-- The barriers that close a stream to some species. Structures are in the crossings layer.
SELECT
    barrier_id AS id,
    CASE barrier_source WHEN 'GRADIENT' THEN {max_zoom} WHEN 'SUBSURFACE_FLOW' THEN 11 ELSE 8 END AS min_zoom,
    {max_zoom} AS max_zoom,
    jsonb_strip_nulls(jsonb_build_object(
        'id', barrier_id,
        'barrier_source', barrier_source,
        'barrier_subtype', barrier_subtype,
        'blocks_species', array_to_string(blocks_species, ';')
    )) AS attributes,
    ST_Transform(ST_Force2D(geom), 3857) AS geom
FROM {schema}.barriers
WHERE watershed_group_code = ANY({groups})
    AND cardinality(blocks_species) > 0
    AND barrier_source = ANY({sources}::text[])
