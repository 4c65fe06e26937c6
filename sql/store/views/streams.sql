-- Every join is on a whole primary key, so a query pays only for the columns that it names.
CREATE VIEW {schema}.streams_vw AS
SELECT
    s.segmented_stream_id, s.linear_feature_id, s.edge_type, s.blue_line_key, s.watershed_key,
    s.watershed_group_code, s.downstream_route_measure, s.length_metre, s.waterbody_key,
    s.wscode_ltree AS wscode, s.localcode_ltree AS localcode, s.gnis_name, s.stream_order, s.stream_magnitude,
    s.gradient, s.feature_code, s.upstream_route_measure, s.upstream_area_ha, s.stream_order_parent,
    s.stream_order_max, s.map_upstream, s.channel_width, s.mad_m3s,
    {lists_as_text},
    o.dam_dnstr_ind, o.dam_hydro_dnstr_ind, o.remediated_dnstr_ind,
    {access},
    {habitat_or_absent}
    {mapping_codes}
    s.geom
FROM {schema}.streams s
LEFT JOIN {schema}.segment_outcomes o USING (watershed_group_code, outcome_id)
LEFT JOIN {schema}.downstream_lists d USING (watershed_group_code, downstream_id)
LEFT JOIN {schema}.shared_tails USING (watershed_group_code)
LEFT JOIN {schema}.upstream_lists u USING (watershed_group_code, upstream_id);

CREATE VIEW {schema}.streams_access AS
SELECT
    s.segmented_stream_id,
    {lists_as_arrays},
    {access},
    o.remediated_dnstr_ind, o.dam_dnstr_ind, o.dam_hydro_dnstr_ind, s.watershed_group_code
FROM {schema}.streams s
LEFT JOIN {schema}.segment_outcomes o USING (watershed_group_code, outcome_id)
LEFT JOIN {schema}.downstream_lists d USING (watershed_group_code, downstream_id)
LEFT JOIN {schema}.shared_tails USING (watershed_group_code)
LEFT JOIN {schema}.upstream_lists u USING (watershed_group_code, upstream_id);

CREATE VIEW {schema}.streams_mapping_code AS
SELECT s.segmented_stream_id, {mapping_codes} s.watershed_group_code
FROM {schema}.streams s
LEFT JOIN {schema}.segment_outcomes o USING (watershed_group_code, outcome_id);
