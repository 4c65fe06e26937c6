-- The records that could land in a group, and those close enough to contest a match with one that could.
{pscis_sources},
near AS (
    SELECT wsg, p.*
    FROM (
        SELECT n.watershed_group_code AS wsg, p.stream_crossing_id
        FROM {schema}.wsg_network n, points p, (SELECT %(pscis_halo_m)s::float8 AS reach) r
        WHERE n.watershed_group_code = ANY (%(wsgs)s) AND {near_the_group}
        UNION
        SELECT watershed_group_code, stream_crossing_id FROM named WHERE watershed_group_code = ANY (%(wsgs)s)
    ) ids
    JOIN points p USING (stream_crossing_id)
)
