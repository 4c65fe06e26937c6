INSERT INTO bcfishobs.observations (
    observation_key, species_code, observation_date, blue_line_key, downstream_route_measure, wscode, localcode,
    watershed_group_code, linear_feature_id, geom
)
SELECT
    'bench ' || linear_feature_id, %(species)s, '2020-06-01', blue_line_key, downstream_route_measure + length_metre / 2,
    wscode_ltree, localcode_ltree, watershed_group_code, linear_feature_id, ST_StartPoint(geom)
FROM whse_basemapping.fwa_stream_networks_sp
WHERE linear_feature_id = %(feature)s
