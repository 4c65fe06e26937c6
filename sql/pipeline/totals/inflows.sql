SELECT watershed_group_code, blue_line_key, max(measure_max) AS measure_max
FROM {schema}.wsg_drainage
WHERE below_group_code = ANY (%s) AND blue_line_key = ANY (%s)
GROUP BY 1, 2
