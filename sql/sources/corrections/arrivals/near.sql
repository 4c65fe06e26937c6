-- In place of a group's records and visits: those around the visits that have just been loaded.
{pscis_sources},
arrived AS (
    SELECT ST_Union(ST_Expand(geom, %(pscis_halo_m)s)) AS around FROM crew WHERE visit_id = ANY (%(visits)s::bigint[])
),
near AS (SELECT NULL::text AS wsg, p.* FROM points p, arrived WHERE ST_Intersects(around, p.geom))
