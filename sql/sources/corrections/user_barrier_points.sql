SELECT u.*, format('%%s barrier on line %%s', u.barrier_source, position) AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN b.barrier_id IS NULL THEN 'same_place'
        WHEN b.attributes ->> 'effect' = 'ignored' THEN 'source_ignored'
        WHEN NOT coalesce(%(presence)s::jsonb -> wsg ?| b.blocks_species, true) THEN 'stops_no_species'
        WHEN is_side_channel THEN 'on_side_channel'
    END AS fate
FROM ({positioned}) u
LEFT JOIN LATERAL ({at_its_position} AND upper(b.barrier_source) = upper(u.barrier_source) LIMIT 1) b ON true
