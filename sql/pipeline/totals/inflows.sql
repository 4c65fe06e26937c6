SELECT watershed_group_code, blue_line_key, max(measure_max) AS measure_max
FROM {schema}.wsg_drainage
WHERE blue_line_key = ANY (string_to_array(%s, ';')::integer[]) AND below_group_code || '' = ANY (string_to_array(%s, ';'))
GROUP BY 1, 2
