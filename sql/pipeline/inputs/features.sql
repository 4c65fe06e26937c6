SELECT s.watershed_group_code AS wsg, {feature_columns}
FROM {fwa_stream_networks_sp} s
WHERE s.watershed_group_code = ANY (%(wsgs)s)
