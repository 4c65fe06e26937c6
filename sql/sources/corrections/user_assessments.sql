WITH crew AS MATERIALIZED ({crew_points})
SELECT
    u.origin, u.sheet, u.line, u.row_key, u.visit_id,
    concat('the visit to ', coalesce(u.crew_reference, u.stream_crossing_id::text, u.stream_name, 'a site'), ' of ', u.assessment_date)
        AS subject,
    coalesce(placed.watershed_group_code, CASE WHEN is_by_a_stream THEN nearest.watershed_group_code END) AS wsg,
    CASE
        WHEN placed.visit_id IS NOT NULL OR p.doubt = 'wrong_zone' THEN p.doubt
        WHEN p.doubt <> 'zone_corrected' THEN p.doubt || '_and_any_crossing'
        WHEN p.geom IS NULL THEN 'visit_without_place'
        WHEN NOT is_by_a_stream AND EXISTS (
            SELECT FROM {other_zones}, {fwa_stream_networks_sp} s WHERE ST_DWithin(s.geom, moved, %(pscis_snap_m)s)
        ) THEN 'wrong_zone'
        WHEN NOT is_by_a_stream THEN 'visit_outside'
        WHEN EXISTS (
            SELECT FROM ({pscis_links}) x
            WHERE x.stream_crossing_id = ANY (p.fix_ids) AND x.modelled_crossing_id IS NULL AND x.linear_feature_id IS NULL
        ) THEN 'dropped_by_link'
        ELSE 'visit_not_placed'
    END AS fate,
    nearest.distance_m, p.apart_m, u.crew_reference, u.stream_crossing_id
FROM ({own}) u
JOIN crew p USING (visit_id)
CROSS JOIN LATERAL (SELECT u.geom) v
LEFT JOIN ({placed_visits}) placed USING (visit_id)
LEFT JOIN LATERAL (SELECT * FROM ({nearest_stream}) s WHERE placed.visit_id IS NULL OFFSET 0) nearest ON true
CROSS JOIN LATERAL (SELECT coalesce(nearest.distance_m < %(pscis_snap_m)s, false) AS is_by_a_stream) near
