-- Roads or waters, in an order that does not depend on their table's history.
SELECT kind, name, wkb
FROM ({rows}) AS feature, ST_AsBinary(ST_Force2D(geom), 'NDR') AS wkb
ORDER BY id, wkb, name COLLATE "C"
