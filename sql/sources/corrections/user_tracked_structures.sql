SELECT
    u.origin, u.sheet, u.line, u.row_key, 'tracked structure ' || u.aggregated_crossings_id AS subject,
    c.watershed_group_code AS wsg, CASE WHEN c.crossing_id IS NULL THEN 'not_in_the_model' END AS fate
FROM ({own}) u
LEFT JOIN ({tracked_crossings}) c USING (aggregated_crossings_id, tracking_status)
