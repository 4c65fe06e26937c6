-- A group's modelled crossings, and those of other groups that one of its PSCIS records might link to.
{pscis_near},
foreign_crossings AS (
    SELECT p.wsg, m.modelled_crossing_id
    FROM near p
    JOIN {schema}.wsg_network other
        ON other.watershed_group_code <> p.wsg AND other.extent && ST_Expand(p.geom, %(pscis_link_reach_m)s)
    CROSS JOIN LATERAL (
        SELECT m.modelled_crossing_id FROM {modelled_stream_crossings} m
        WHERE m.geom && ST_Expand(p.geom, %(pscis_link_reach_m)s)
            AND m.watershed_group_code || '' = other.watershed_group_code
        OFFSET 0
    ) m
    UNION
    SELECT near.wsg, named.modelled_crossing_id FROM near JOIN named USING (stream_crossing_id)
),
modelled AS (
    SELECT m.watershed_group_code AS wsg, m.*
    FROM {modelled_stream_crossings} m WHERE m.watershed_group_code = ANY (%(wsgs)s)
    UNION ALL
    SELECT f.wsg, m.*
    FROM foreign_crossings f JOIN {modelled_stream_crossings} m USING (modelled_crossing_id)
    WHERE m.watershed_group_code <> f.wsg
)
