SELECT ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)]
FROM (
    SELECT ST_Extent(ST_Transform(ST_Envelope(geom), 4326)) AS box
    FROM {schema}.streams
    WHERE watershed_group_code = ANY({groups})
) AS extent
