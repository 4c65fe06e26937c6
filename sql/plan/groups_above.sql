-- The groups that drain through any of these places.
SELECT DISTINCT d.watershed_group_code
FROM {schema}.wsg_drainage d
JOIN unnest(%s::text[], %s::int8[], %s::float8[]) AS p (wsg, line, measure)
    ON d.below_group_code = p.wsg AND d.blue_line_key = p.line AND p.measure <= d.measure_max
ORDER BY 1
