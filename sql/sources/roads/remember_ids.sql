INSERT INTO fishway.crossing_places
SELECT modelled_crossing_id, ST_X(ST_Centroid(geom)), ST_Y(ST_Centroid(geom))
FROM bcfishpass.modelled_stream_crossings
WHERE NOT ST_IsEmpty(geom)
ON CONFLICT (modelled_crossing_id) DO UPDATE SET x = excluded.x, y = excluded.y
WHERE (crossing_places.x, crossing_places.y) <> (excluded.x, excluded.y)
