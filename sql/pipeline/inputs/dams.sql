SELECT
    p.wsg, cabd_id, d.passability_status_code, u.passability_status_code AS updated_passability_code,
    d.dam_name_en AS name, d.height_m, d.owner, d.dam_use, d.operating_status, p.named_blue_line_key,
    ST_AsEWKB(p.geom, 'NDR') AS geom
FROM ({cabd_near}) p
JOIN {dams} d USING (cabd_id)
LEFT JOIN {cabd_passability_status_updates} u USING (cabd_id)
WHERE p.kind = 'dams'
