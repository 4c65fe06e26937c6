SELECT ST_SetSRID(ST_Expand(ST_Extent(extent), greatest(%(pscis_halo_m)s, %(cabd_snap_m)s))::geometry, 3005)
FROM {schema}.wsg_network WHERE watershed_group_code = ANY (%(wsgs)s)
