SELECT u.origin, u.sheet, u.line, u.row_key, o.watershed_group_code AS wsg, 'observation ' || u.observation_key AS subject,
    CASE
        WHEN o.observation_key IS NULL AND NOT EXISTS (
            SELECT FROM fishway.excluded_records r WHERE r.observation_key = u.observation_key AND followed_to IS NOT NULL
        ) THEN 'no_such_record'
        WHEN (data_error OR release_exclude OR release_include) IS NOT TRUE THEN 'says_nothing'
    END AS fate,
    'observation' AS record, 'data_error or release_exclude' AS blank
FROM ({own}) u
LEFT JOIN LATERAL (SELECT * FROM {observations} o WHERE o.observation_key = u.observation_key LIMIT 1) o ON true
