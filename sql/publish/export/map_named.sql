-- Each named piece of road, or named water, with the box around it.
SELECT kind, name, ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)
FROM (
    SELECT kind, name, id, ST_Extent(geom) AS box FROM ({rows}) AS feature WHERE name IS NOT NULL GROUP BY 1, 2, 3
) AS named
ORDER BY id, name COLLATE "C", kind
