t.geom && (
    SELECT ST_SetSRID(ST_Expand(ST_Extent(geom), 1000), {srid})
    FROM whse_basemapping.fwa_stream_networks_sp
    WHERE watershed_group_code = ANY ({groups})
)
