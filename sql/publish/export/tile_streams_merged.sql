-- At lesser zooms, segments that look alike are one line, and small streams drop out.
SELECT
    min(id COLLATE "C") AS id,
    CASE coalesce((shared::jsonb ->> 'stream_order')::int, 1)
        WHEN 0 THEN 9 WHEN 1 THEN 9 WHEN 2 THEN 8 WHEN 3 THEN 7 WHEN 4 THEN 6 WHEN 5 THEN 5 ELSE 3
    END AS min_zoom,
    {max_zoom} - 1 AS max_zoom,
    shared::jsonb AS attributes,
    ST_LineMerge(ST_Collect(geom ORDER BY id COLLATE "C")) AS geom
FROM (SELECT *, (attributes - 'id')::text COLLATE "C" AS shared FROM ({segments}) AS segments) AS segments
GROUP BY blue_line_key, watershed_group_code, shared
