-- The lakes, roads or railways in some boxes, simplified for drawing.
SELECT DISTINCT ST_AsBinary(ST_SimplifyPreserveTopology(ST_Force2D(geom), %(detail_m)s)) AS wkb
FROM unnest(%(boxes)s::bytea[]) AS box
JOIN whse_basemapping.{table} ON geom && ST_GeomFromWKB(box, %(srid)s)
ORDER BY 1
