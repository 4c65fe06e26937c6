-- The rarer and surer a barrier, the further out it shows.
SELECT
    aggregated_crossings_id AS id,
    CASE
        WHEN barrier_status IS NULL OR barrier_status NOT IN ('BARRIER', 'POTENTIAL') THEN 11
        WHEN dam_id IS NOT NULL THEN 6
        WHEN crossing_source = 'MODELLED CROSSINGS' THEN 10
        ELSE 8
    END AS min_zoom,
    {max_zoom} AS max_zoom,
    jsonb_strip_nulls(jsonb_build_object(
        'id', aggregated_crossings_id, 'crossing_source', crossing_source, 'barrier_status', barrier_status
    )) AS attributes,
    ST_Transform(ST_Force2D(geom), 3857) AS geom
FROM {schema}.crossings
WHERE watershed_group_code = ANY({groups})
