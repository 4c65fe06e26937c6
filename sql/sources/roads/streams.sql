SELECT
    linear_feature_id, blue_line_key, watershed_group_code, edge_type, stream_order, downstream_route_measure,
    length_metre, wscode_ltree::text, localcode_ltree::text, ST_AsBinary(ST_Force3DZ(geom)) AS line
FROM whse_basemapping.fwa_stream_networks_sp
WHERE watershed_group_code = %(wsg)s
    AND localcode_ltree IS NOT NULL
    AND NOT wscode_ltree <@ '999'
    AND edge_type <> ALL (%(skipped)s)
