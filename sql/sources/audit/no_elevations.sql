-- A single feature may lie at sea level, but not a whole group.
SELECT watershed_group_code FROM {table} t
GROUP BY watershed_group_code
HAVING bool_or(geom IS NULL OR ST_Zmflag(geom) < 2) OR max(ST_ZMax(geom)) = 0
