-- All that labels and upstream parts are made from, in the order in which the segments were cut.
SELECT
    linear_feature_id, blue_line_key, downstream_route_measure, upstream_route_measure, wscode_ltree::text,
    localcode_ltree::text, length_metre, gradient, edge_type, waterbody_key, feature_code, upstream_area_ha,
    channel_width, mad_m3s, stream_order_parent, stream_order_max, map_upstream, outcome_id, downstream_id
FROM {schema}.streams
WHERE watershed_group_code = %s
ORDER BY blue_line_key, downstream_route_measure
