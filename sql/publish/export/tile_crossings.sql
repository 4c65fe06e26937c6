-- One group's crossings, and structures of the user's own. The rarer and surer a barrier, the further out it shows.
SELECT id, source, status,
    CASE
        WHEN (status = ANY({blocking}::text[])) IS NOT TRUE THEN 11
        WHEN source = 'CABD' THEN {first_zoom_of_dams}
        WHEN source = 'MODELLED CROSSINGS' THEN 10
        ELSE 8
    END AS min_zoom,
    ST_X(geom),
    ST_Y(geom)
FROM (
    SELECT aggregated_crossings_id AS id, crossing_source AS source, barrier_status AS status, geom
    FROM {schema}.crossings
    WHERE watershed_group_code = {wsg}
    UNION ALL
    SELECT barrier_id, barrier_source, passability, geom
    FROM {schema}.barriers
    WHERE watershed_group_code = {wsg} AND geom IS NOT NULL
        AND barrier_source <> ALL ({built_sources}::text[]) AND attributes ->> 'effect' = 'labels'
) AS structures
ORDER BY id COLLATE "C"
