SELECT * FROM {schema}.upstream_parts WHERE aggregated_crossings_id = ANY (%b) AND watershed_group_code || '' = ANY (%b)
