SELECT {key} FROM {table} t
WHERE geom IS NULL
    OR NOT geom && ST_Transform({envelope}, ST_SRID(geom))
