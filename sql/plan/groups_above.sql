-- The groups that drain through each of these places, which are numbered from 0.
SELECT DISTINCT p.number - 1 AS place, d.watershed_group_code
FROM {schema}.wsg_drainage d
JOIN unnest(%s::text[], %s::int8[], %s::float8[]) WITH ORDINALITY AS p (wsg, line, measure, number)
    ON d.below_group_code = p.wsg AND d.blue_line_key = p.line AND p.measure <= d.measure_max
ORDER BY 1, 2
