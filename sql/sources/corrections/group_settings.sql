SELECT u.origin, u.sheet, u.line, u.watershed_group_code AS wsg, 'group ' || u.watershed_group_code AS subject,
    CASE WHEN u.watershed_group_code <> ALL (%(loaded)s) THEN 'group_not_loaded' END AS fate, true AS is_setting
FROM ({own}) u
