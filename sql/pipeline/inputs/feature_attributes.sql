SELECT
    s.watershed_group_code AS wsg, linear_feature_id, width.channel_width, discharge.mad_m3s,
    area.upstream_area_ha, rain.map_upstream, parent.stream_order_parent, highest.stream_order_max
FROM {fwa_stream_networks_sp} s
LEFT JOIN {fwa_stream_networks_channel_width} width USING (linear_feature_id)
LEFT JOIN {fwa_stream_networks_discharge} discharge USING (linear_feature_id)
LEFT JOIN {fwa_streams_watersheds_lut} lut USING (linear_feature_id)
LEFT JOIN {fwa_watersheds_upstream_area} area USING (watershed_feature_id)
LEFT JOIN {fwa_stream_networks_mean_annual_precip} rain USING (wscode_ltree, localcode_ltree)
LEFT JOIN {fwa_stream_networks_order_parent} parent USING (blue_line_key)
LEFT JOIN {fwa_stream_networks_order_max} highest USING (blue_line_key)
WHERE s.watershed_group_code = ANY (%(wsgs)s)
