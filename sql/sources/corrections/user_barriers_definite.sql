SELECT u.*, 'barrier on line ' || position AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN b.barrier_id IS NULL THEN 'same_place'
        WHEN b.attributes @? '$.lifted.* ? (@.reason == "source_ignored")' THEN 'source_ignored'
        WHEN is_side_channel THEN 'on_side_channel'
    END AS fate,
    'USER_DEFINITE' AS barrier_source
FROM ({positioned}) u
LEFT JOIN LATERAL ({at_its_position} AND barrier_source = 'USER_DEFINITE' LIMIT 1) b ON true
