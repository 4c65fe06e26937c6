SELECT ST_SetSRID(ST_Expand(ST_Extent(extent), greatest(%(pscis_halo_m)s, %(cabd_snap_m)s))::geometry, min(ST_SRID(extent)))
FROM {schema}.wsg_network WHERE watershed_group_code = ANY (%(wsgs)s)
