-- In m² the figure is 10,000 times too large, and in km² 100 times too small.
SELECT waterbody_key FROM {table} t
WHERE ST_Area(geom) > 100 AND area_ha / (ST_Area(geom) / 10000) NOT BETWEEN 0.02 AND 5000
