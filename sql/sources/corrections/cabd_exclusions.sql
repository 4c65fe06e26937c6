SELECT
    u.origin, u.sheet, u.line, u.row_key, nearest.watershed_group_code AS wsg, 'exclusion of ' || u.cabd_id AS subject,
    CASE WHEN p.cabd_id IS NULL THEN 'no_such_record' END AS fate, 'dam or waterfall' AS record
FROM ({own}) u
{cabd_record}
