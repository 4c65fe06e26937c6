SELECT u.*, format('added %%s on line %%s', rtrim(feature_type, 's'), position) AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN coalesce(feature_type, '') NOT IN ('dams', 'waterfalls') THEN 'unknown_word'
        WHEN feature_type = 'dams' AND 'dam_fixes' = ANY (%(defects)s) THEN 'defect'
        WHEN b.barrier_id IS NULL THEN 'same_place'
        WHEN barrier_ind IS NULL THEN 'blank_is_passable'
        WHEN b.attributes @? '$.lifted.* ? (@.reason == "source_ignored")' THEN 'source_ignored'
        WHEN b.is_cleared THEN 'cleared_by_control'
        WHEN b.lifted_for IS NOT NULL THEN 'lifted_by_fish'
        WHEN barrier_ind AND is_side_channel THEN 'on_side_channel'
    END AS fate,
    feature_type AS word, 'dams or waterfalls' AS words, 'dam_fixes' AS defect, b.lifted_for, b.barrier_source
FROM ({positioned}) u
LEFT JOIN LATERAL (
    {at_its_position} AND barrier_source = CASE u.feature_type WHEN 'dams' THEN 'CABD' ELSE 'FALLS' END LIMIT 1
) b ON true
