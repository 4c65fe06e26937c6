-- Point p may lie within `reach` of group n's streams. Only where extents overlap is it worth looking closer.
p.geom && ST_Expand(n.extent, reach) AND (
    NOT EXISTS (
        SELECT FROM {schema}.wsg_network other
        WHERE other.watershed_group_code <> n.watershed_group_code AND other.extent && p.geom
    ) OR EXISTS (
        SELECT FROM {fwa_stream_networks_sp} s
        -- The || keeps the planner on the spatial index.
        WHERE s.geom && ST_Expand(p.geom, reach) AND s.watershed_group_code || '' = n.watershed_group_code
    )
)
