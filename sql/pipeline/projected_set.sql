SELECT
    {key}::text AS id, linear_feature_id, blue_line_key, watershed_key, downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text, watershed_group_code::text
FROM {table} b
WHERE watershed_group_code = %(wsg)s OR EXISTS (
    SELECT FROM {schema}.wsg_drainage d
    WHERE d.watershed_group_code = %(wsg)s AND d.below_group_code = b.watershed_group_code
        AND d.blue_line_key = b.blue_line_key AND b.downstream_route_measure <= d.measure_max
)
