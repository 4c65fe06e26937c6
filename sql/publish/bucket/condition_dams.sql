SELECT
    cabd_id, d.passability_status_code, u.passability_status_code AS updated_passability_code,
    cabd_id IN (SELECT cabd_id FROM {cabd_exclusions} e) AS is_excluded
FROM {dams} d
LEFT JOIN {cabd_passability_status_updates} u USING (cabd_id)
