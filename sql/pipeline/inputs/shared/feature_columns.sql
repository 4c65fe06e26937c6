s.linear_feature_id, s.edge_type, s.blue_line_key, s.watershed_key, s.watershed_group_code,
s.downstream_route_measure, s.upstream_route_measure, s.length_metre, s.waterbody_key,
s.wscode_ltree::text, s.localcode_ltree::text, s.gnis_name, s.stream_order, s.stream_magnitude, s.feature_code,
coalesce(s.waterbody_key IN (SELECT waterbody_key FROM {fwa_rivers_poly} r), false) AS is_river_polygon,
ST_AsEWKB(s.geom, 'NDR') AS geom
