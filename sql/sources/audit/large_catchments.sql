-- The whole province is 95 million ha.
SELECT DISTINCT a.watershed_feature_id
FROM {table} a
JOIN {fwa_streams_watersheds_lut} l ON l.watershed_feature_id = a.watershed_feature_id
JOIN {fwa_stream_networks_sp} s ON s.linear_feature_id = l.linear_feature_id
WHERE a.upstream_area_ha NOT BETWEEN 0 AND 1e8
    OR (a.upstream_area_ha > 50000 AND s.stream_order = 1 AND s.blue_line_key = s.watershed_key
        AND coalesce(s.waterbody_key, 0) = 0)
