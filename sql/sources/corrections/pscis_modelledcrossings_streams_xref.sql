SELECT
    u.origin, u.sheet, u.line, u.row_key, u.stream_crossing_id, 'link of assessment ' || u.stream_crossing_id AS subject,
    coalesce(s.watershed_group_code, c.watershed_group_code, nearest.watershed_group_code, u.watershed_group_code) AS wsg,
    CASE
        WHEN p.stream_crossing_id IS NULL AND u.stream_crossing_id >= 1000000000 THEN 'not_an_assessment'
        WHEN p.stream_crossing_id IS NULL THEN 'no_such_record'
        -- A link to nothing is how an assessment is left out on purpose.
        WHEN u.modelled_crossing_id IS NULL AND u.linear_feature_id IS NULL THEN NULL
        WHEN is_long THEN 'defect'
        WHEN s.linear_feature_id IS NULL THEN 'broken_link'
        WHEN c.geom IS NULL AND 'linked_assessments' = ANY (%(defects)s) AND EXISTS (
            SELECT FROM {schema}.crossings held
            WHERE held.watershed_group_code = s.watershed_group_code AND held.modelled_crossing_id = m.modelled_crossing_id
        ) THEN 'defect'
        WHEN c.geom IS NULL THEN 'same_place'
        WHEN ST_Distance(c.geom, p.geom) > %(far_m)s THEN 'moved_far'
        WHEN c.modelled_crossing_id IS NULL AND m.modelled_crossing_id IS NOT NULL THEN 'link_shared'
    END AS fate,
    'PSCIS assessment' AS record, CASE WHEN is_long THEN 'long_ids' ELSE 'linked_assessments' END AS defect,
    ST_Distance(c.geom, p.geom) AS distance_m,
    concat_ws(' or ', 'modelled crossing ' || u.modelled_crossing_id, 'stream feature ' || u.linear_feature_id) AS other
FROM ({own}) u
CROSS JOIN LATERAL (
    SELECT NOT %(long_ids_match)s AND coalesce(u.typed_id, u.modelled_crossing_id) > 1000000000 AS is_long
) id
LEFT JOIN {modelled_stream_crossings} m ON m.modelled_crossing_id = mod(u.modelled_crossing_id, 1000000000)
LEFT JOIN {fwa_stream_networks_sp} s ON s.linear_feature_id = coalesce(m.linear_feature_id, u.linear_feature_id)
{assessment}
