SELECT n.watershed_group_code AS wsg, p.area_ha, ST_AsEWKB(ST_Force2D(p.geom), 'NDR') AS geom
FROM {schema}.wsg_network n
JOIN (
    SELECT area_ha, geom FROM {fwa_lakes_poly} p UNION ALL SELECT area_ha, geom FROM {fwa_manmade_waterbodies_poly} p
) p ON p.area_ha >= %(nursery_lake_ha)s::float8 AND p.geom && ST_Expand(n.extent, %(lake_touch_m)s)
WHERE n.watershed_group_code = ANY (%(wsgs)s)
