-- Each group below one, with the lines that it drains by there and how far up each.
SELECT below_group_code, array_agg(blue_line_key), array_agg(measure_max)
FROM {schema}.wsg_drainage
WHERE watershed_group_code = %s
GROUP BY below_group_code
ORDER BY below_group_code
