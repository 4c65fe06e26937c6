SELECT w.linear_feature_id
FROM {table} w
JOIN {fwa_stream_networks_sp} s ON s.linear_feature_id = w.linear_feature_id
WHERE w.channel_width NOT BETWEEN 0 AND 5000
    OR (w.channel_width > 50 AND s.stream_order <= 3 AND coalesce(s.waterbody_key, 0) = 0)
