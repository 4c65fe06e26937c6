# Every table that can be loaded, under the name that fwapg or bcfishpass gives it. They are in the order of loading:
# a table comes after those that locate its rows. Geometry is `geom`, in the network's projection; in a database that
# Fishway did not load, the two CABD tables may be in any projection.
#
#   columns         What a file must have, unless `optional` lists it. They are what the model reads
#   may_lack        Columns that the model reads if the file, or a table that is read in place, has them
#   also_kept       Columns that are stored if a file has them
#   key             What identifies a row
#   is_unique       Two rows with one key must be the same row
#   is_fix          It is edited by hand, so it is checked row by row, and each file owns its rows
#   has_own_reader  It is filled from a file in someone else's layout, and not from one with these columns
#   located_by      How a row without a group code is placed in a group; see lib/fishway/sources/ledger/locate.py
#   indexes         Each is a column, or several between commas. Without them, the key is indexed
#   cost_if_absent  What the model loses without it. A table that has none only serves to make others
#   is_expected     false if most databases do without it, so that its absence is not worth a word

# A column has one type wherever it appears. Those that are not listed are text.
types:
  bool: [barrier_ind, bt, ch, cm, co, ct, data_error, dv, gr, is_backwatered, is_embedded, is_far_from_the_rest,
    is_fish_observed, pk, rb, release_exclude, release_include, sk, st, wct]
  date: [assessment_date, completion_date, observation_date, rehabilitated_date]
  float8: [area_ha, channel_width, distance_to_stream, downstream_channel_width, downstream_route_measure,
    fall_height_m, final_score, gradient, height, height_m, length_metre, mad_m3s, mad_mm,
    rear_channel_width_max, rear_channel_width_min, rear_gradient_max, rear_lake_ha_min, rear_mad_max,
    rear_mad_min, spawn_channel_width_max, spawn_channel_width_min, spawn_gradient_max, spawn_mad_max,
    spawn_mad_min, upstream_area_ha, upstream_route_measure,
    average_depth_embededdment, culvert_slope, diameter_or_span, fill_depth, length_or_width, outlet_drop,
    outlet_pool_depth, recommended_diameter_or_span, stream_slope,
    backwatered_pct, channel_width_m, cost, culvert_slope_pct, diameter_m, embedment_depth_m, fill_depth_m,
    length_m, outlet_drop_m, outlet_pool_depth_m, road_km, span_m, stream_slope_pct]
  geometry: [geom]
  int4: [blue_line_key, edge_type, ften_road_section_lines_id, map_upstream, modelled_crossing_id,
    og_petrlm_dev_rd_pre06_pub_id, og_road_segment_permit_id, passability_status_code, railway_track_id,
    long_id, rearing, score, site_number, spawning, stream_crossing_id, stream_magnitude, stream_order, stream_order_max,
    stream_order_parent, transport_line_id, user_crossing_misc_id, waterbody_key, waterbody_poly_id,
    watershed_feature_id, watershed_group_id, watershed_key]
  int8: [fish_observation_point_id, linear_feature_id, objectid, visit_id]
  ltree: [localcode, localcode_ltree, wscode, wscode_ltree]
  text[]: [blocks_species, modelled_crossing_type_source]

tables:
  whse_basemapping.fwa_stream_networks_sp:
    columns: [linear_feature_id, edge_type, blue_line_key, downstream_route_measure, watershed_key,
      watershed_group_code, upstream_route_measure, length_metre, gnis_name, stream_order, stream_magnitude,
      waterbody_key, feature_code, wscode_ltree, localcode_ltree, geom]
    optional: [upstream_route_measure, length_metre, gnis_name]
    also_kept: [watershed_group_id, fwa_watershed_code, local_watershed_code, gradient]
    key: [linear_feature_id]
    is_unique: true
    indexes: [linear_feature_id, watershed_group_code, blue_line_key, waterbody_key, geom]
    cost_if_absent: nothing can be modelled

  whse_basemapping.fwa_lakes_poly:
    columns: [waterbody_key, area_ha, geom]
    optional: [area_ha]
    also_kept: [waterbody_poly_id, waterbody_type, blue_line_key, watershed_group_code, gnis_name_1]
    key: [waterbody_key, watershed_group_code]
    located_by: waterbody
    indexes: [waterbody_key, geom]  # large lakes are looked for by place
    cost_if_absent: no lake rearing, sockeye habitat or lake areas

  whse_basemapping.fwa_manmade_waterbodies_poly:
    columns: [waterbody_key, area_ha, geom]
    optional: [area_ha]
    also_kept: [waterbody_poly_id, waterbody_type, blue_line_key, watershed_group_code, gnis_name_1]
    key: [waterbody_key, watershed_group_code]
    located_by: waterbody
    indexes: [waterbody_key]
    cost_if_absent: reservoirs do not count as lakes

  whse_basemapping.fwa_wetlands_poly:
    columns: [waterbody_key, area_ha, geom]
    optional: [area_ha]
    also_kept: [waterbody_poly_id, waterbody_type, blue_line_key, watershed_group_code, gnis_name_1]
    key: [waterbody_key, watershed_group_code]
    located_by: waterbody
    indexes: [waterbody_key]
    cost_if_absent: no wetland areas

  whse_basemapping.fwa_rivers_poly:
    columns: [waterbody_key, area_ha, geom]
    optional: [area_ha]
    also_kept: [waterbody_poly_id, waterbody_type, blue_line_key, watershed_group_code, gnis_name_1]
    key: [waterbody_key, watershed_group_code]
    located_by: waterbody
    indexes: [waterbody_key]
    cost_if_absent: wide rivers must pass the spawning width test

  whse_basemapping.fwa_watershed_groups_poly:
    columns: [watershed_group_id, watershed_group_code, watershed_group_name, area_ha, geom]
    optional: [watershed_group_id, watershed_group_name, area_ha]
    key: [watershed_group_code]

  whse_basemapping.fwa_watersheds_poly:
    columns: [watershed_feature_id, watershed_group_code, wscode_ltree, localcode_ltree, fwa_watershed_code,
      local_watershed_code, geom]
    optional: [fwa_watershed_code, local_watershed_code]
    key: [watershed_feature_id]
    indexes: [watershed_feature_id, geom]

  whse_basemapping.fwa_waterbodies:
    columns: [waterbody_key, waterbody_type]
    also_kept: [blue_line_key, downstream_route_measure, wscode_ltree, localcode_ltree]
    key: [waterbody_key]
    located_by: waterbody
    cost_if_absent: lakes, wetlands and wide rivers are not told from streams, so habitat in them is wrong

  whse_basemapping.fwa_stream_networks_channel_width:
    columns: [linear_feature_id, channel_width]
    also_kept: [channel_width_source]
    key: [linear_feature_id]
    is_unique: true
    located_by: feature
    cost_if_absent: no stream habitat is modelled in groups that use channel width

  whse_basemapping.fwa_stream_networks_discharge:
    columns: [linear_feature_id, mad_m3s]
    also_kept: [watershed_group_code, mad_mm]
    key: [linear_feature_id]
    is_unique: true
    located_by: feature
    cost_if_absent: little habitat is modelled in groups that use discharge

  whse_basemapping.fwa_stream_networks_mean_annual_precip:
    columns: [wscode_ltree, localcode_ltree, map_upstream]
    also_kept: [watershed_group_code]
    key: [wscode_ltree, localcode_ltree]
    cost_if_absent: map_upstream is empty

  whse_basemapping.fwa_stream_networks_order_max:
    columns: [blue_line_key, stream_order_max]
    key: [blue_line_key]
    located_by: line
    cost_if_absent: stream_order_max is empty

  whse_basemapping.fwa_stream_networks_order_parent:
    columns: [blue_line_key, stream_order_parent]
    key: [blue_line_key]
    located_by: line
    cost_if_absent: first-order tributaries of large rivers must pass the rearing width test

  whse_basemapping.fwa_streams_watersheds_lut:
    columns: [linear_feature_id, watershed_feature_id]
    key: [linear_feature_id]
    located_by: feature
    cost_if_absent: upstream_area_ha is empty

  whse_basemapping.fwa_watersheds_upstream_area:
    columns: [watershed_feature_id, upstream_area_ha]
    key: [watershed_feature_id]
    cost_if_absent: upstream_area_ha is empty

  bcfishobs.observations:
    columns: [observation_key, species_code, observation_date, blue_line_key, downstream_route_measure,
      wscode, localcode, watershed_group_code]
    also_kept: [fish_observation_point_id, species_name, agency_name, source, source_ref, activity_code,
      activity, life_stage_code, life_stage, linear_feature_id, match_type, distance_to_stream, geom]
    key: [observation_key]
    indexes: [observation_key, watershed_group_code, blue_line_key, geom]
    cost_if_absent: no barrier is lifted by fish seen above it, so less stream is accessible

  cabd.waterfalls:
    columns: [cabd_id, passability_status_code, fall_name_en, fall_height_m, geom]
    optional: [fall_name_en, fall_height_m]
    key: [cabd_id]
    located_by: nearest
    indexes: [cabd_id, geom]
    cost_if_absent: mapped falls block nothing, so more stream is accessible

  cabd.dams:
    columns: [cabd_id, passability_status_code, dam_name_en, height_m, owner, dam_use, operating_status, geom]
    optional: [dam_name_en, height_m, owner, dam_use, operating_status]
    key: [cabd_id]
    located_by: nearest
    indexes: [cabd_id, geom]
    cost_if_absent: no reach is marked DAM

  bcfishpass.modelled_stream_crossings:
    columns: [modelled_crossing_id, modelled_crossing_type, modelled_crossing_type_source, transport_line_id,
      ften_road_section_lines_id, og_road_segment_permit_id, og_petrlm_dev_rd_pre06_pub_id, railway_track_id,
      linear_feature_id, blue_line_key, downstream_route_measure, watershed_group_code, geom]
    optional: [modelled_crossing_type_source, transport_line_id, ften_road_section_lines_id,
      og_road_segment_permit_id, og_petrlm_dev_rd_pre06_pub_id, railway_track_id]
    also_kept: [wscode_ltree, localcode_ltree]
    key: [modelled_crossing_id]
    is_unique: true
    indexes: [modelled_crossing_id, watershed_group_code, blue_line_key, geom]
    cost_if_absent: no reach is marked MODELLED

  whse_fish.pscis_assessment_svw:
    columns: [stream_crossing_id, current_pscis_status, current_crossing_type_code,
      current_crossing_subtype_code, current_barrier_result_code, geom, stream_name, road_name,
      downstream_channel_width, assessment_date, assessment_comment, final_score]
    optional: [road_name, assessment_comment, final_score]
    may_lack: [external_crossing_reference, crew_members, diameter_or_span, length_or_width,
      continuous_embeddedment_ind, average_depth_embededdment, backwatered_ind, fill_depth, outlet_drop,
      outlet_pool_depth, culvert_slope, stream_slope, fish_observed_ind, habitat_value_code, crossing_fix_code,
      recommended_diameter_or_span]
    also_kept: [crossing_type_code]
    key: [stream_crossing_id]
    located_by: nearest
    indexes: [stream_crossing_id, geom]
    cost_if_absent: only your crews' visits mark a reach ASSESSED

  whse_fish.pscis_habitat_confirmation_svw:
    columns: [stream_crossing_id, current_pscis_status, current_crossing_type_code,
      current_crossing_subtype_code, current_barrier_result_code, geom]
    key: [stream_crossing_id]
    located_by: nearest
    indexes: [stream_crossing_id, geom]
    cost_if_absent: no crossing is a habitat confirmation

  whse_fish.pscis_design_proposal_svw:
    columns: [stream_crossing_id, current_pscis_status, current_crossing_type_code,
      current_crossing_subtype_code, current_barrier_result_code, geom]
    key: [stream_crossing_id]
    located_by: nearest
    indexes: [stream_crossing_id, geom]
    cost_if_absent: designed crossings keep their assessed state

  whse_fish.pscis_remediation_svw:
    columns: [stream_crossing_id, current_pscis_status, current_crossing_type_code,
      current_crossing_subtype_code, current_barrier_result_code, geom]
    may_lack: [completion_date]
    key: [stream_crossing_id]
    located_by: nearest
    indexes: [stream_crossing_id, geom]
    cost_if_absent: remediated crossings keep their earlier state

  whse_basemapping.transport_line:
    columns: [transport_line_id, structured_name_1, transport_line_type_code, transport_line_surface_code,
      geom]
    also_kept: [transport_line_structure_code]
    key: [transport_line_id]
    located_by: nearest
    indexes: [transport_line_id, geom]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_basemapping.transport_line_type_code:
    columns: [transport_line_type_code, description]
    key: [transport_line_type_code]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_basemapping.transport_line_surface_code:
    columns: [transport_line_surface_code, description]
    key: [transport_line_surface_code]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_forest_tenure.ften_road_section_lines_svw:
    columns: [objectid, forest_file_id, road_section_id, file_type_description, client_number, client_name,
      life_cycle_status_code, map_label, geom]
    also_kept: [road_section_name]
    key: [objectid]
    located_by: nearest
    indexes: [objectid, geom]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_mineral_tenure.og_road_segment_permit_sp:
    columns: [og_road_segment_permit_id, proponent]
    also_kept: [road_type_desc, status, geom]
    key: [og_road_segment_permit_id]
    located_by: nearest
    indexes: [og_road_segment_permit_id, geom]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_mineral_tenure.og_petrlm_dev_rds_pre06_pub_sp:
    columns: [og_petrlm_dev_rd_pre06_pub_id, proponent]
    also_kept: [petrlm_development_road_type, geom]
    key: [og_petrlm_dev_rd_pre06_pub_id]
    located_by: nearest
    indexes: [og_petrlm_dev_rd_pre06_pub_id, geom]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  whse_basemapping.gba_railway_tracks_sp:
    columns: [railway_track_id, track_name, owner_name, operator_english_name, geom]
    also_kept: [track_classification]
    key: [railway_track_id]
    located_by: nearest
    indexes: [railway_track_id, geom]
    cost_if_absent: crossings lack these road labels; access and habitat are unchanged

  bcfishpass.parameters_habitat_method:
    columns: [watershed_group_code, model]
    key: [watershed_group_code]
    is_fix: true
    cost_if_absent: every loaded group is a run group, modelled by channel width

  bcfishpass.parameters_habitat_thresholds:
    columns: [species_code, spawn_gradient_max, spawn_channel_width_min, spawn_channel_width_max,
      spawn_mad_min, spawn_mad_max, rear_gradient_max, rear_channel_width_min, rear_channel_width_max,
      rear_mad_min, rear_mad_max, rear_lake_ha_min]
    key: [species_code]
    is_fix: true
    cost_if_absent: the bundle's own thresholds are used

  bcfishpass.wsg_species_presence:
    columns: [watershed_group_code, bt, ch, cm, co, ct, dv, gr, pk, rb, sk, st, wct]
    optional: [bt, ch, cm, co, ct, dv, gr, pk, rb, sk, st, wct]
    also_kept: [notes]
    key: [watershed_group_code]
    is_fix: true
    cost_if_absent: species must be given, as in SPECIES=bt,co

  bcfishpass.user_observations:
    columns: [species_code, observation_date, blue_line_key, downstream_route_measure]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes, distance_to_stream]
    key: [blue_line_key, downstream_route_measure, species_code, observation_date]
    is_fix: true
    located_by: position

  bcfishpass.observation_exclusions:
    columns: [observation_key, data_error, release_exclude]
    also_kept: [release_include, reviewer_name, review_date, source_1, source_2, notes]
    key: [observation_key]
    is_fix: true
    located_by: observation
    cost_if_absent: these corrections are not applied

  bcfishpass.user_barriers_definite:
    columns: [barrier_type, barrier_name, blue_line_key, downstream_route_measure]
    optional: [barrier_name]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes, distance_to_stream]
    key: [blue_line_key, downstream_route_measure]
    is_fix: true
    located_by: position
    cost_if_absent: these corrections are not applied

  bcfishpass.user_barriers_definite_control:
    columns: [blue_line_key, downstream_route_measure, barrier_ind]
    also_kept: [barrier_type, watershed_group_code, reviewer_name, review_date, source, notes,
      distance_to_stream]
    key: [blue_line_key, downstream_route_measure]
    is_fix: true
    located_by: position
    cost_if_absent: these corrections are not applied

  bcfishpass.user_habitat_classification:
    columns: [blue_line_key, downstream_route_measure, upstream_route_measure, species_code, spawning,
      rearing]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes]
    key: [blue_line_key, downstream_route_measure, upstream_route_measure, species_code]
    is_fix: true
    located_by: position
    cost_if_absent: known habitat neither lifts barriers nor is shown

  bcfishpass.user_modelled_crossing_fixes:
    columns: [modelled_crossing_id, structure]
    may_lack: [long_id]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes]
    key: [modelled_crossing_id]
    is_fix: true
    located_by: modelled
    cost_if_absent: these corrections are not applied

  bcfishpass.user_pscis_barrier_status:
    columns: [stream_crossing_id, user_barrier_status]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes]
    key: [stream_crossing_id]
    is_fix: true
    located_by: pscis
    cost_if_absent: these corrections are not applied

  bcfishpass.pscis_modelledcrossings_streams_xref:
    columns: [stream_crossing_id, modelled_crossing_id, linear_feature_id]
    may_lack: [long_id]
    also_kept: [watershed_group_code, reviewer, notes]
    key: [stream_crossing_id]
    is_fix: true
    located_by: pscis
    cost_if_absent: these corrections are not applied

  bcfishpass.user_crossings_misc:
    columns: [user_crossing_misc_id, blue_line_key, downstream_route_measure, crossing_type_code,
      crossing_subtype_code, barrier_status]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes, distance_to_stream]
    key: [user_crossing_misc_id]
    is_fix: true
    located_by: position
    cost_if_absent: these corrections are not applied

  bcfishpass.cabd_additions:
    columns: [feature_type, name, height, barrier_ind, blue_line_key, downstream_route_measure]
    optional: [name, height]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes, distance_to_stream]
    key: [blue_line_key, downstream_route_measure]
    is_fix: true
    located_by: position
    cost_if_absent: these corrections are not applied

  bcfishpass.cabd_blkey_xref:
    columns: [cabd_id, blue_line_key]
    also_kept: [reviewer_name, review_date, source, notes]
    key: [cabd_id]
    is_fix: true
    located_by: cabd
    cost_if_absent: these corrections are not applied

  bcfishpass.cabd_exclusions:
    columns: [cabd_id]
    also_kept: [feature_type, reviewer_name, review_date, source, notes]
    key: [cabd_id]
    is_fix: true
    located_by: cabd
    cost_if_absent: these corrections are not applied

  bcfishpass.cabd_passability_status_updates:
    columns: [cabd_id, passability_status_code]
    also_kept: [reviewer_name, review_date, source, notes]
    key: [cabd_id]
    is_fix: true
    located_by: cabd
    cost_if_absent: these corrections are not applied

  bcfishpass.user_barrier_points:
    columns: [barrier_source, barrier_id, barrier_name, blocks_species, effect, blue_line_key,
      downstream_route_measure]
    optional: [barrier_id, barrier_name, blocks_species, effect]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes, distance_to_stream]
    key: [barrier_source, blue_line_key, downstream_route_measure]
    is_fix: true
    located_by: position
    cost_if_absent: there are no barriers of your own sources
    is_expected: false

  bcfishpass.crossings_sidechannel_upstream_startpoints:
    columns: [aggregated_crossings_id, blue_line_key, downstream_route_measure]
    also_kept: [watershed_group_code, reviewer_name, review_date, source, notes]
    key: [aggregated_crossings_id, blue_line_key, downstream_route_measure]
    is_fix: true
    located_by: position
    cost_if_absent: a barrier on a side channel has only that channel above it
    is_expected: false

  bcfishpass.user_assessments:
    columns: [visit_id, site_number, assessment_date, stream_crossing_id, crew_reference, crew_members, stream_name,
      road_name, crossing_type_code, crossing_subtype_code, diameter_m, length_m, is_embedded, embedment_depth_m,
      is_backwatered, fill_depth_m, outlet_drop_m, outlet_pool_depth_m, culvert_slope_pct, channel_width_m,
      stream_slope_pct, is_fish_observed, habitat_value, score, result, fix, span_m, assessment_comment,
      is_far_from_the_rest, geom]
    also_kept: [road_km, road_tenure, backwatered_pct, valley_fill]
    key: [visit_id]
    has_own_reader: true
    is_fix: true
    located_by: nearest
    indexes: [visit_id, stream_crossing_id]
    cost_if_absent: there are no visits but the province's
    is_expected: false

  bcfishpass.user_tracked_structures:
    columns: [tracking_status, aggregated_crossings_id, modelled_crossing_id, exclusion_reason, cost, stream_name,
      road_name, structure_type, partial_passability, habitat_quality, next_steps, rehabilitation_type,
      rehabilitated_date, reason, notes]
    key: [aggregated_crossings_id, tracking_status]
    has_own_reader: true
    is_fix: true
    cost_if_absent: no structure is tracked by a restoration plan
    is_expected: false
