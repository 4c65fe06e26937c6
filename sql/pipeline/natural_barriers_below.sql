-- Each (group, group below) with a natural barrier, lifted or not, on the way down.
SELECT DISTINCT d.watershed_group_code, d.below_group_code
FROM {schema}.wsg_drainage d
JOIN {schema}.barriers b ON b.blue_line_key = d.blue_line_key AND b.watershed_group_code = d.below_group_code
WHERE d.watershed_group_code = ANY (%s) AND d.below_group_code = ANY (%s)
    AND b.downstream_route_measure <= d.measure_max AND b.passability = 'BARRIER'
    AND b.barrier_source IN ('GRADIENT', 'FALLS', 'SUBSURFACE_FLOW')
