-- Parts that meet end to start become one line. Those that do not are left, to be refused.
UPDATE staged
SET geom = ST_LineMerge(geom, true)
WHERE ST_NumGeometries(geom) > 1 AND GeometryType(geom) LIKE 'MULTILINESTRING%'
