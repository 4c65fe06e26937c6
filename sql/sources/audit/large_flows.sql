-- The Fraser's mean discharge is under 4,000 m³/s.
SELECT d.linear_feature_id
FROM {table} d
JOIN {fwa_stream_networks_sp} s ON s.linear_feature_id = d.linear_feature_id
WHERE d.mad_m3s NOT BETWEEN 0 AND 10000
    OR (d.mad_m3s > 20 AND s.stream_order = 1 AND s.blue_line_key = s.watershed_key
        AND coalesce(s.waterbody_key, 0) = 0)
