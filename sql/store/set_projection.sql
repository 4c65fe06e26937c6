-- The tables are empty of results here. A barrier that a user typed in is not checked again.
ALTER TABLE {schema}.streams ALTER geom TYPE geometry(LineStringZM, {srid});
ALTER TABLE {schema}.crossings ALTER geom TYPE geometry(PointZM, {srid});
ALTER TABLE {schema}.barriers
    DROP CONSTRAINT enforce_srid_geom, ADD CONSTRAINT enforce_srid_geom CHECK (st_srid(geom) = {srid}) NOT VALID;
