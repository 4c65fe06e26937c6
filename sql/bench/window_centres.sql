-- Scattered, but the same in every run.
SELECT ST_X(geom), ST_Y(geom)
FROM {schema}.crossings
ORDER BY md5(aggregated_crossings_id)
LIMIT %s
