SELECT
    p.wsg, cabd_id, w.passability_status_code, u.passability_status_code AS updated_passability_code,
    w.fall_name_en AS name, w.fall_height_m AS height_m, p.named_blue_line_key, ST_AsEWKB(p.geom, 'NDR') AS geom
FROM ({cabd_near}) p
JOIN {waterfalls} w USING (cabd_id)
LEFT JOIN {cabd_passability_status_updates} u USING (cabd_id)
WHERE p.kind = 'waterfalls'
