INSERT INTO staged (
    observation_key, species_code, observation_date, source, source_ref, distance_to_stream, linear_feature_id,
    blue_line_key, downstream_route_measure, wscode, localcode, watershed_group_code, geom
)
SELECT DISTINCT ON (1)
    %s || left(md5(concat_ws(
        ' ', o.blue_line_key, o.downstream_route_measure, species_code, to_char(observation_date, 'YYYYMMDD')
    )), 12),
    species_code, observation_date, 'user_observations', o.source, distance_to_stream, s.linear_feature_id,
    o.blue_line_key, o.downstream_route_measure, s.wscode_ltree, s.localcode_ltree, s.watershed_group_code,
    ST_Force3D(ST_GeometryN(ST_LocateAlong(s.geom, o.downstream_route_measure), 1))
FROM bcfishpass.user_observations o
JOIN whse_basemapping.fwa_stream_networks_sp s ON s.blue_line_key = o.blue_line_key
    AND s.downstream_route_measure - 0.001 < o.downstream_route_measure
    AND o.downstream_route_measure + 0.001 < s.upstream_route_measure
ORDER BY 1, s.linear_feature_id
