UPDATE whse_basemapping.fwa_stream_networks_sp SET geom = ST_Translate(geom, 1, 0) WHERE linear_feature_id = %(feature)s
