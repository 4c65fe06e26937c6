-- A row for each polygon of each waterbody that the group's streams run through.
SELECT
    keys.wsg, waterbody_key, w.waterbody_type, p.polygon_type, p.area_ha, ST_Area(p.geom) / 10000 AS mapped_ha,
    waterbody_key IN (SELECT waterbody_key FROM {schema}.shared_waterbodies) AS is_shared
FROM (
    SELECT DISTINCT watershed_group_code AS wsg, waterbody_key FROM {fwa_stream_networks_sp} s
    WHERE watershed_group_code = ANY (%(wsgs)s) AND waterbody_key IS NOT NULL
) keys
LEFT JOIN {fwa_waterbodies} w USING (waterbody_key)
LEFT JOIN (
    SELECT waterbody_key, 'L'::text AS polygon_type, area_ha, geom FROM {fwa_lakes_poly} p
    UNION ALL SELECT waterbody_key, 'X', area_ha, geom FROM {fwa_manmade_waterbodies_poly} p
    UNION ALL SELECT waterbody_key, 'W', area_ha, geom FROM {fwa_wetlands_poly} p
) p USING (waterbody_key)
