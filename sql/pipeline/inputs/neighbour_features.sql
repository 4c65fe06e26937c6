-- Other groups' features that a point might snap to instead, or that a gradient window reaches.
{pscis_near},
cabd AS ({cabd_near}),
searches AS (
    SELECT wsg, ST_Expand(geom, %(pscis_snap_m)s) AS box FROM near
    UNION ALL
    SELECT wsg, ST_Expand(geom, %(cabd_snap_m)s) FROM cabd
),
wanted AS (
    SELECT p.wsg, s.linear_feature_id
    FROM searches p
    JOIN {schema}.wsg_network other ON other.watershed_group_code <> p.wsg AND other.extent && p.box
    CROSS JOIN LATERAL (
        SELECT s.linear_feature_id FROM {fwa_stream_networks_sp} s
        WHERE s.geom && p.box AND s.watershed_group_code || '' = other.watershed_group_code
        OFFSET 0
    ) s
    UNION
    SELECT near.wsg, named.linear_feature_id FROM near JOIN named USING (stream_crossing_id)
    UNION
    SELECT p.wsg, s.linear_feature_id
    FROM cabd p CROSS JOIN LATERAL (
        SELECT s.linear_feature_id FROM {fwa_stream_networks_sp} s
        WHERE s.blue_line_key = p.named_blue_line_key AND s.localcode_ltree IS NOT NULL
        ORDER BY ST_Distance(s.geom, p.geom), s.linear_feature_id LIMIT 1
    ) s
    WHERE p.named_blue_line_key IS NOT NULL
    UNION
    SELECT l.watershed_group_code, s.linear_feature_id
    FROM {schema}.wsg_lines l CROSS JOIN LATERAL (
        SELECT s.linear_feature_id FROM {fwa_stream_networks_sp} s
        WHERE s.blue_line_key = l.blue_line_key AND s.watershed_group_code <> l.watershed_group_code
            AND s.downstream_route_measure <= l.measure_max + %(gradient_window_m)s
            AND s.upstream_route_measure >= l.measure_min - 2
        OFFSET 0
    ) s
    WHERE l.watershed_group_code = ANY (%(wsgs)s) AND l.is_shared
)
SELECT wanted.wsg, {feature_columns}
FROM wanted JOIN {fwa_stream_networks_sp} s USING (linear_feature_id)
WHERE s.watershed_group_code <> wanted.wsg
