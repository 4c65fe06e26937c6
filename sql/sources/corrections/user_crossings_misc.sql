SELECT u.*, 'crossing ' || u.user_crossing_misc_id AS subject,
    CASE
        WHEN misplaced IS NOT NULL THEN misplaced
        WHEN c.geom IS NULL THEN 'same_place'
        WHEN c.crossing_source = 'PSCIS' AND c.barrier_status <> upper(u.barrier_status) THEN 'assessment_keeps_status'
        WHEN c.crossing_source = 'PSCIS' THEN 'joins_assessment'
        WHEN c.modelled_crossing_id IS NOT NULL THEN 'replaces_modelled_crossing'
        WHEN is_side_channel AND c.barrier_status = ANY (%(blocking)s) THEN 'on_side_channel'
    END AS fate,
    c.aggregated_crossings_id AS crossing, c.barrier_status AS word,
    coalesce(c.stream_crossing_id, c.modelled_crossing_id) AS other
FROM ({positioned}) u
LEFT JOIN {schema}.crossings c ON c.user_crossing_misc_id = u.user_crossing_misc_id
