{pscis_near}
SELECT {feature_columns}
FROM {fwa_stream_networks_sp} s
WHERE linear_feature_id IN (
    SELECT s.linear_feature_id
    FROM near JOIN {fwa_stream_networks_sp} s ON s.geom && ST_Expand(near.geom, %(pscis_link_reach_m)s)
    UNION
    SELECT named.linear_feature_id FROM near JOIN named USING (stream_crossing_id)
)
