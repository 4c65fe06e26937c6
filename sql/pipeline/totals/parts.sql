SELECT * FROM {schema}.upstream_parts
WHERE aggregated_crossings_id = ANY (string_to_array(%s, ';')) AND watershed_group_code || '' = ANY (string_to_array(%s, ';'))
