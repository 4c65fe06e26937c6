SELECT u.origin, u.sheet, u.line, u.row_key, u.watershed_group_code AS wsg, 'group ' || u.watershed_group_code AS subject,
    CASE WHEN u.watershed_group_code <> ALL (%(loaded)s) THEN 'group_not_loaded' END AS fate, true AS never_waits
FROM ({own}) u
