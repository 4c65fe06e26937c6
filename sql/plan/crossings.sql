-- What a person choosing among crossings wants to know of each.
SELECT aggregated_crossings_id AS id, watershed_group_code, gnis_stream_name AS stream_name,
    coalesce(dam_name, pscis_road_name, transport_line_structured_name_1, rail_track_name, ften_map_label)
        AS structure_name,
    crossing_source, crossing_feature_type, coalesce(barrier_status, 'UNKNOWN') AS barrier_status,
    barriers_anthropogenic_dnstr_count, totals_missing_groups,
    blue_line_key, watershed_key, downstream_route_measure,
    wscode::text AS wscode_ltree, localcode::text AS localcode_ltree,
    round(ST_X(ST_Transform(geom, 4326))::numeric, 6)::float8 AS longitude,
    round(ST_Y(ST_Transform(geom, 4326))::numeric, 6)::float8 AS latitude
FROM {schema}.crossings_vw
WHERE aggregated_crossings_id = ANY (%b::text[])
