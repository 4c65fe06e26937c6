-- One group's crossings. The rarer and surer a barrier, the further out it shows.
SELECT
    aggregated_crossings_id,
    crossing_source,
    barrier_status,
    CASE
        WHEN (barrier_status = ANY({blocking}::text[])) IS NOT TRUE THEN 11
        WHEN dam_id IS NOT NULL THEN 6
        WHEN crossing_source = 'MODELLED CROSSINGS' THEN 10
        ELSE 8
    END AS min_zoom,
    ST_X(geom),
    ST_Y(geom)
FROM {schema}.crossings
WHERE watershed_group_code = {wsg}
ORDER BY aggregated_crossings_id COLLATE "C"
