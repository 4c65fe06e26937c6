-- The box around each group's streams, in their own projection.
SELECT watershed_group_code, ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)]
FROM (
    SELECT watershed_group_code, ST_Extent(geom) AS box
    FROM {schema}.streams
    WHERE watershed_group_code = ANY({groups})
    GROUP BY 1
) AS extents
ORDER BY watershed_group_code COLLATE "C"
