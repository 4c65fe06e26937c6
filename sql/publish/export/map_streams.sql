-- Named streams, largest first: name, key, the group at the mouth, the box around each, and its crossings going up.
WITH parts AS (
    -- Gathered without a sort, so that only these few rows need one.
    SELECT
        gnis_name,
        coalesce(watershed_key, blue_line_key) AS key,
        watershed_group_code,
        blue_line_key <> watershed_key AS is_side_channel,
        min(downstream_route_measure) AS measure,
        max(stream_order) AS stream_order,
        ST_Extent(geom) AS box
    FROM {schema}.streams_vw
    WHERE watershed_group_code = ANY({groups}) AND gnis_name <> ''
    GROUP BY 1, 2, 3, 4
),
named AS (
    SELECT
        gnis_name,
        key,
        max(stream_order) AS stream_order,
        (array_agg(watershed_group_code ORDER BY is_side_channel, measure, watershed_group_code COLLATE "C"))[1] AS mouth,
        ST_Extent(box::geometry) AS box
    FROM parts
    GROUP BY 1, 2
),
crossed AS (
    SELECT
        gnis_stream_name AS gnis_name,
        coalesce(watershed_key, blue_line_key) AS key,
        array_agg(aggregated_crossings_id ORDER BY
            blue_line_key <> watershed_key, blue_line_key, downstream_route_measure, aggregated_crossings_id
        ) AS ids
    FROM {schema}.crossings
    WHERE watershed_group_code = ANY({groups}) AND gnis_stream_name <> ''
    GROUP BY 1, 2
)
SELECT gnis_name, key, mouth, ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)], ids
FROM named LEFT JOIN crossed USING (gnis_name, key)
ORDER BY stream_order DESC NULLS LAST, gnis_name COLLATE "C", key
