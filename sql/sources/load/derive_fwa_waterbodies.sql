-- Each waterbody that has a polygon and a stream on the network, placed at its lowest feature.
INSERT INTO staged (
    waterbody_key, waterbody_type, blue_line_key, downstream_route_measure, wscode_ltree, localcode_ltree
)
SELECT DISTINCT ON (waterbody_key, waterbody_type)
    waterbody_key, waterbody_type, blue_line_key, downstream_route_measure, wscode_ltree, localcode_ltree
FROM whse_basemapping.fwa_stream_networks_sp
JOIN ({polygons}) polygon USING (waterbody_key)
WHERE localcode_ltree IS NOT NULL AND NOT wscode_ltree <@ '999.999999'
    AND waterbody_key IN (
        SELECT waterbody_key FROM whse_basemapping.fwa_stream_networks_sp
        WHERE watershed_group_code = ANY (%(groups)s)
    )
ORDER BY waterbody_key, waterbody_type, wscode_ltree, localcode_ltree, downstream_route_measure, blue_line_key
