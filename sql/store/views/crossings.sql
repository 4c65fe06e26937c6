CREATE VIEW {schema}.crossings_vw AS
SELECT
    c.aggregated_crossings_id, c.stream_crossing_id, c.dam_id, c.user_crossing_misc_id, c.modelled_crossing_id,
    c.crossing_source, c.crossing_feature_type, c.pscis_status, c.crossing_type_code, c.crossing_subtype_code,
    array_to_string(c.modelled_crossing_type_source, ';') AS modelled_crossing_type_source,
    c.barrier_status, c.pscis_road_name, c.pscis_stream_name, c.pscis_assessment_comment,
    c.pscis_assessment_date, c.pscis_final_score, c.transport_line_structured_name_1,
    c.transport_line_type_description, c.transport_line_surface_description, c.ften_forest_file_id,
    c.ften_road_section_id, c.ften_file_type_description, c.ften_client_number, c.ften_client_name,
    c.ften_life_cycle_status_code, c.ften_map_label, c.rail_track_name, c.rail_owner_name,
    c.rail_operator_english_name, c.ogc_proponent, c.dam_name, c.dam_height, c.dam_owner, c.dam_use,
    c.dam_operating_status,
    utm.zone AS utm_zone,
    ST_X(ST_Transform(ST_Force2D(c.geom), utm.zone_0 + utm.zone))::integer AS utm_easting,
    ST_Y(ST_Transform(ST_Force2D(c.geom), utm.zone_0 + utm.zone))::integer AS utm_northing,
    NULL::text AS dbm_mof_50k_grid,
    c.linear_feature_id, c.blue_line_key, c.watershed_key, c.downstream_route_measure,
    c.wscode_ltree AS wscode, c.localcode_ltree AS localcode, c.watershed_group_code, c.gnis_stream_name,
    c.stream_order, c.stream_magnitude, x.upstream_area_ha, x.stream_order_parent, x.stream_order_max,
    x.map_upstream, x.channel_width, x.mad_m3s, x.gradient, x.observedspp_dnstr, x.observedspp_upstr,
    x.crossings_head || crossings_tail AS crossings_dnstr, x.barriers_anthropogenic_dnstr,
    coalesce(cardinality(string_to_array(x.barriers_anthropogenic_dnstr, ';')), 0) AS barriers_anthropogenic_dnstr_count,
    {barriers_above} AS barriers_anthropogenic_upstr, t.barriers_anthropogenic_upstr_count,
    {of_the_bundle},
    t.aggregated_crossings_id IS NOT NULL AND t.totals_missing_groups IS NULL AS totals_complete,
    CASE WHEN t.aggregated_crossings_id IS NULL THEN c.watershed_group_code ELSE t.totals_missing_groups END
        AS totals_missing_groups,
    c.geom
FROM {schema}.crossings c
LEFT JOIN {schema}.crossings_context x USING (watershed_group_code, aggregated_crossings_id)
LEFT JOIN {schema}.shared_tails USING (watershed_group_code)
LEFT JOIN {schema}.crossings_totals t USING (watershed_group_code, aggregated_crossings_id)
-- NAD83 on the Atlas, and WGS 84 elsewhere. NAD83 has 23 zones: the clamp keeps a stray point from failing a query.
CROSS JOIN LATERAL (
    SELECT
        least(floor((ST_X(degrees) + 180) / 6)::integer + 1, {last_zone}) AS zone,
        CASE WHEN ST_Y(degrees) < 0 THEN {southern_zone_0} ELSE {northern_zone_0} END AS zone_0
    FROM (SELECT ST_Transform(ST_Force2D(c.geom), {degrees_srid}) AS degrees) place
) utm;
