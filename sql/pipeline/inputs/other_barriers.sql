-- Barriers that the group's own barriers stage does not make: those below it, and any typed in and not yet moved.
SELECT d.watershed_group_code AS wsg, b.watershed_group_code AS origin, {barrier_columns}
FROM {schema}.wsg_drainage d
CROSS JOIN LATERAL (
    SELECT * FROM {schema}.barriers b
    WHERE b.blue_line_key = d.blue_line_key AND b.watershed_group_code || '' = d.below_group_code
        AND b.downstream_route_measure <= d.measure_max
    OFFSET 0
) b
WHERE d.watershed_group_code = ANY (%(wsgs)s) AND {barrier_matters}
UNION ALL
SELECT b.watershed_group_code, b.watershed_group_code, {barrier_columns}
FROM {schema}.barriers b
WHERE b.watershed_group_code = ANY (%(wsgs)s) AND b.barrier_source = ANY (%(added_sources)s)
    AND (b.attributes ? 'source_table') IS NOT TRUE
