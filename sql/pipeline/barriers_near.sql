-- A group's barriers, with those on the lines that it drains through.
SELECT
    barrier_id, barrier_source, barrier_subtype, passability, blocks_species, linear_feature_id, blue_line_key,
    coalesce(watershed_key, blue_line_key) AS watershed_key, downstream_route_measure, wscode_ltree::text,
    localcode_ltree::text, watershed_group_code, attributes::text, attributes ->> 'name' AS barrier_name,
    ST_AsEWKB(ST_Force2D(geom), 'NDR') AS geom
FROM (
    SELECT * FROM {schema}.barriers WHERE watershed_group_code = %(wsg)s
    UNION ALL
    SELECT b.* FROM {schema}.wsg_drainage d
    JOIN {schema}.barriers b ON b.blue_line_key = d.blue_line_key AND b.watershed_group_code = d.below_group_code
    WHERE d.watershed_group_code = %(wsg)s AND b.downstream_route_measure <= d.measure_max
) near
