{pscis_near}
SELECT
    p.wsg, p.stream_crossing_id::int, p.current_pscis_status, p.current_crossing_type_code,
    p.current_crossing_subtype_code, p.current_barrier_result_code,
    a.stream_name, a.road_name, a.downstream_channel_width, a.assessment_date::text, a.assessment_comment,
    a.final_score, nullif(trim(a.external_crossing_reference), '') AS crew_reference, a.crew_members,
    a.diameter_or_span AS diameter_m, a.length_or_width AS length_m, a.average_depth_embededdment AS embedment_depth_m,
    a.fill_depth AS fill_depth_m, a.outlet_drop AS outlet_drop_m, a.outlet_pool_depth AS outlet_pool_depth_m,
    a.culvert_slope AS culvert_slope_pct, a.stream_slope AS stream_slope_pct,
    (nullif(a.continuous_embeddedment_ind, '') ~* '^[yt1]')::int AS is_embedded,
    (nullif(a.backwatered_ind, '') ~* '^[yt1]')::int AS is_backwatered,
    (nullif(a.fish_observed_ind, '') ~* '^[yt1]')::int AS is_fish_observed,
    a.habitat_value_code AS habitat_value, a.crossing_fix_code AS fix, a.recommended_diameter_or_span AS span_m,
    repair.completion_date::text,
    p.stream_crossing_id IN (SELECT stream_crossing_id FROM {pscis_habitat_confirmation_svw} c) AS is_confirmed,
    x.stream_crossing_id IS NOT NULL AS is_manual,
    x.modelled_crossing_id AS named_modelled_crossing_id,
    x.linear_feature_id AS named_linear_feature_id,
    -- A fix to a record that cannot land here is none of this group's business.
    CASE WHEN f.user_barrier_status IS NULL THEN NULL WHEN x.stream_crossing_id IS NOT NULL OR EXISTS (
        SELECT FROM {fwa_stream_networks_sp} s
        WHERE ST_DWithin(s.geom, p.geom, %(pscis_snap_m)s) AND s.watershed_group_code || '' = p.wsg
    ) THEN f.user_barrier_status END AS user_barrier_status,
    ST_AsEWKB(p.geom, 'NDR') AS geom
FROM near p
LEFT JOIN {pscis_assessment_svw} a USING (stream_crossing_id)
LEFT JOIN (
    SELECT stream_crossing_id, max(completion_date) AS completion_date FROM {pscis_remediation_svw} r GROUP BY 1
) repair USING (stream_crossing_id)
LEFT JOIN ({pscis_links}) x USING (stream_crossing_id)
LEFT JOIN {user_pscis_barrier_status} f USING (stream_crossing_id)
WHERE p.stream_crossing_id >= 0
