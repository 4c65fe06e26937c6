-- Each group below one: the lines that it drains by and how far up each, and the lines that any group drains by.
SELECT
    d.below_group_code, array_agg(d.blue_line_key), array_agg(d.measure_max),
    ARRAY(SELECT DISTINCT blue_line_key FROM {schema}.wsg_drainage WHERE below_group_code = d.below_group_code)
FROM {schema}.wsg_drainage d
WHERE d.watershed_group_code = %s
GROUP BY d.below_group_code
ORDER BY d.below_group_code
