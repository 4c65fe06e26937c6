SELECT ST_SetSRID(ST_Expand(ST_Extent(geom), %(pscis_halo_m)s)::geometry, {srid})
FROM crew WHERE visit_id = ANY (%(visits)s::bigint[])
