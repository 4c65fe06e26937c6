-- Named streams, largest first: name, the group at the mouth, and west, south, east and north edges.
SELECT gnis_name, mouth, ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)]
FROM (
    SELECT
        gnis_name,
        watershed_key,
        max(stream_order) AS stream_order,
        (array_agg(watershed_group_code ORDER BY
            blue_line_key <> watershed_key, downstream_route_measure, watershed_group_code COLLATE "C"
        ))[1] AS mouth,
        ST_Extent(ST_Transform(ST_Envelope(geom), 4326)) AS box
    FROM {schema}.streams_vw
    WHERE watershed_group_code = ANY({groups}) AND gnis_name <> ''
    GROUP BY gnis_name, watershed_key
) AS named
ORDER BY stream_order DESC NULLS LAST, gnis_name COLLATE "C", watershed_key
