SELECT
    u.origin, u.sheet, u.line, u.row_key, 'passability of ' || u.cabd_id AS subject,
    coalesce(b.watershed_group_code, nearest.watershed_group_code) AS wsg,
    CASE
        WHEN p.cabd_id IS NULL THEN 'no_such_record'
        WHEN u.passability_status_code IS NULL THEN 'says_nothing'
        WHEN is_excluded THEN 'excluded'
        WHEN b.barrier_id IS NULL AND nearest.distance_m > %(cabd_snap_m)s THEN 'structure_far_from_streams'
        WHEN b.barrier_id IS NULL THEN 'crossing_not_placed'
        WHEN said IS NULL THEN 'unknown_word'
        WHEN b.passability <> said AND p.source = 'CABD' AND 'dam_fixes' = ANY (%(defects)s) THEN 'defect'
        WHEN b.passability <> said THEN 'contradicted'
        WHEN b.is_cleared THEN 'cleared_by_control'
        WHEN b.lifted_for IS NOT NULL THEN 'lifted_by_fish'
    END AS fate,
    'dam or waterfall' AS record, 'passability_status_code' AS blank, 'cabd_exclusions' AS other,
    u.passability_status_code AS word, 'one of the bundle''s cabd_passability codes' AS words,
    'dam_fixes' AS defect, b.lifted_for, nearest.distance_m
FROM ({own}) u
CROSS JOIN jsonb_extract_path_text(%(cabd_passability)s::jsonb, u.passability_status_code::text) said
{cabd_record}
