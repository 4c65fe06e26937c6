-- Yes and no are 1 and 0, so that a blank stays one.
{pscis_near}
SELECT
    p.wsg, v.visit_id, v.site_number, crew.stream_crossing_id, v.assessment_date::text, v.crew_members,
    CASE WHEN crew.doubt IS DISTINCT FROM 'far_from_its_reference' THEN v.crew_reference END AS crew_reference,
    v.stream_name, v.road_name, v.crossing_type_code, v.crossing_subtype_code, v.diameter_m, v.length_m,
    v.is_embedded::int, v.embedment_depth_m, v.is_backwatered::int, v.fill_depth_m, v.outlet_drop_m,
    v.outlet_pool_depth_m, v.culvert_slope_pct, v.channel_width_m, v.stream_slope_pct, v.is_fish_observed::int,
    v.habitat_value, v.score, v.result, v.fix, v.span_m, v.assessment_comment,
    crew.referenced_crossing_id,
    coalesce(crew.doubt IN ('far_from_its_id', 'far_from_its_reference'), false) AS is_doubtful,
    x.stream_crossing_id IS NOT NULL AS is_manual,
    x.modelled_crossing_id AS named_modelled_crossing_id,
    x.linear_feature_id AS named_linear_feature_id,
    ST_AsEWKB(p.geom, 'NDR') AS geom
FROM near p
JOIN crew ON crew.visit_id = -p.stream_crossing_id
JOIN {user_assessments} v USING (visit_id)
LEFT JOIN crew_links x ON x.stream_crossing_id = p.stream_crossing_id
