-- Each crew's visit with the point and the ids that can be trusted, and any `doubt` about the others.
SELECT
    v.visit_id, place.geom,
    CASE WHEN NOT far.is_id THEN v.stream_crossing_id END AS stream_crossing_id,
    CASE WHEN NOT far.is_reference THEN m.modelled_crossing_id END AS referenced_crossing_id,
    -- What a fix file may call it. A shorter reference could be some other crossing's PSCIS id.
    ARRAY[
        CASE WHEN NOT far.is_id THEN v.stream_crossing_id END, v.site_number,
        CASE WHEN NOT far.is_reference THEN m.modelled_crossing_id + 1000000000 END,
        CASE WHEN NOT far.is_reference AND typed.number > 999999 THEN typed.number END,
        CASE WHEN NOT far.is_reference AND typed.number BETWEEN 1000000 AND 99999999 THEN typed.number + 1000000000 END
    ] AS fix_ids,
    CASE
        WHEN in_another_zone.geom IS NOT NULL THEN 'zone_corrected'
        WHEN place.geom IS NULL AND v.geom IS NOT NULL THEN 'wrong_zone'
        WHEN far.is_id THEN 'far_from_its_id'
        WHEN far.is_reference THEN 'far_from_its_reference'
    END AS doubt,
    ST_Distance(place.geom, CASE WHEN far.is_id THEN coalesce(province.geom, first_visit.geom) ELSE m.geom END) AS apart_m
FROM {user_assessments} v
CROSS JOIN LATERAL (
    SELECT CASE WHEN v.crew_reference ~ '^[0-9]{{1,10}}$' THEN v.crew_reference::bigint END AS number
) typed
LEFT JOIN LATERAL (
    SELECT modelled_crossing_id, geom FROM {modelled_stream_crossings} m
    WHERE m.modelled_crossing_id = CASE WHEN typed.number < 1200000000 THEN mod(typed.number, 1000000000)::int END
    LIMIT 1
) m ON true
LEFT JOIN LATERAL (
    SELECT ST_GeometryN(geom, 1) AS geom FROM ({pscis_tables}) p
    WHERE p.stream_crossing_id = v.stream_crossing_id AND NOT ST_IsEmpty(geom)
    ORDER BY preference, p.geom LIMIT 1
) province ON true
LEFT JOIN LATERAL (
    SELECT geom FROM {user_assessments} f
    WHERE f.stream_crossing_id = v.stream_crossing_id AND f.geom IS NOT NULL AND f.is_far_from_the_rest IS NOT TRUE
    ORDER BY assessment_date, visit_id LIMIT 1
) first_visit ON true
CROSS JOIN LATERAL (
    SELECT least(ST_Distance(v.geom, province.geom), ST_Distance(v.geom, m.geom)) <= %(pscis_link_reach_m)s AS is_confirmed
) as_typed
LEFT JOIN LATERAL (
    SELECT moved AS geom FROM {other_zones}
    WHERE NOT as_typed.is_confirmed
        AND least(ST_Distance(moved, province.geom), ST_Distance(moved, m.geom)) <= %(pscis_link_reach_m)s
    LIMIT 1
) in_another_zone ON true
CROSS JOIN LATERAL (
    SELECT CASE
        WHEN v.geom IS NULL THEN ST_Force2D(coalesce(province.geom, m.geom, first_visit.geom))
        WHEN in_another_zone.geom IS NOT NULL THEN in_another_zone.geom
        WHEN as_typed.is_confirmed OR v.is_far_from_the_rest IS NOT TRUE THEN v.geom
    END AS geom
    OFFSET 0
) place
CROSS JOIN LATERAL (
    SELECT
        coalesce(ST_Distance(place.geom, coalesce(province.geom, first_visit.geom)) > %(pscis_link_reach_m)s, false) AS is_id,
        coalesce(ST_Distance(place.geom, m.geom) > %(pscis_link_reach_m)s, false) AS is_reference
    OFFSET 0
) far
