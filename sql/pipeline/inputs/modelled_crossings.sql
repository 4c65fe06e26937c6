{modelled_near}
SELECT
    m.wsg, m.modelled_crossing_id, m.modelled_crossing_type, m.modelled_crossing_type_source,
    m.linear_feature_id, m.blue_line_key, m.downstream_route_measure,
    {label_columns},
    coalesce(permit.proponent, early.proponent) AS ogc_proponent,
    ST_AsEWKB(m.geom, 'NDR') AS geom
FROM modelled m
LEFT JOIN ({road_labels}) road USING (transport_line_id)
LEFT JOIN {ften_road_section_lines_svw} tenure ON tenure.objectid = m.ften_road_section_lines_id
LEFT JOIN {gba_railway_tracks_sp} rail USING (railway_track_id)
LEFT JOIN {og_road_segment_permit_sp} permit USING (og_road_segment_permit_id)
LEFT JOIN {og_petrlm_dev_rds_pre06_pub_sp} early USING (og_petrlm_dev_rd_pre06_pub_id)
