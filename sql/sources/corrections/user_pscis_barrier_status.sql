SELECT
    u.origin, u.sheet, u.line, u.row_key, u.stream_crossing_id, 'status of assessment ' || u.stream_crossing_id AS subject,
    coalesce(c.watershed_group_code, nearest.watershed_group_code, u.watershed_group_code) AS wsg,
    CASE
        WHEN p.stream_crossing_id IS NULL AND u.stream_crossing_id >= 1000000000 THEN 'not_an_assessment'
        WHEN p.stream_crossing_id IS NULL THEN 'no_such_record'
        WHEN u.user_barrier_status IS NULL THEN 'says_nothing'
        WHEN c.geom IS NULL THEN 'not_placed'
        WHEN word <> ALL (statuses) THEN 'unknown_word'
        WHEN upper(c.barrier_status) <> word THEN 'contradicted'
    END AS fate,
    'PSCIS assessment' AS record, 'user_barrier_status' AS blank, word, array_to_string(statuses, ', ') AS words,
    nearest.distance_m
FROM ({own}) u
CROSS JOIN upper(trim(u.user_barrier_status)) word
CROSS JOIN (SELECT %(statuses)s::text[] AS statuses) known
{assessment}
