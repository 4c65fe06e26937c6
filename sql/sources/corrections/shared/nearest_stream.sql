-- The loaded stream nearest to the point p.geom.
SELECT s.watershed_group_code, ST_Distance(s.geom, p.geom) AS distance_m
FROM {fwa_stream_networks_sp} s
WHERE p.geom IS NOT NULL
ORDER BY s.geom <-> p.geom LIMIT 1
