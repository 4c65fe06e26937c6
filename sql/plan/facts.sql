-- What the model knows of these crossings beyond crossings.sql: their numbers, road and stream.
SELECT aggregated_crossings_id AS id, stream_crossing_id, modelled_crossing_id, crossing_subtype_code, pscis_status,
    coalesce(pscis_road_name, transport_line_structured_name_1, rail_track_name, ften_map_label) AS road_name,
    transport_line_type_description, transport_line_surface_description, ften_forest_file_id,
    coalesce(ften_client_name, rail_owner_name, ogc_proponent, ften_file_type_description, dam_owner) AS road_tenure,
    channel_width AS channel_width_m, stream_order, observedspp_upstr AS fish_seen_above,
    round(greatest({still_water_ha})::numeric, 2)::float8 AS lake_wetland_above_ha,
    round(greatest({gentle_km})::numeric, 2)::float8 AS gentle_above_km,
    CASE greatest({access}) WHEN 2 THEN 'observed' WHEN 1 THEN 'modelled' END AS access,
    barriers_anthropogenic_dnstr, barriers_anthropogenic_upstr_count AS barriers_above,
    pscis_assessment_date::text AS assessment_date, pscis_final_score AS score
FROM {schema}.crossings_vw
WHERE aggregated_crossings_id = ANY (%(ids)b::text[])
