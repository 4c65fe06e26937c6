SELECT {key} FROM {table} t
WHERE geom IS NULL
    OR NOT geom && ST_Transform(ST_MakeEnvelope(100000, 200000, 2000000, 1900000, 3005), ST_SRID(geom))
