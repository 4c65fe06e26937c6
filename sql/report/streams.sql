-- The background of a report's maps: the groups' larger streams, and every stream in the boxes around its sites.
WITH wanted AS (
    SELECT segmented_stream_id, geom FROM {schema}.streams
    WHERE watershed_group_code = ANY (%(wsgs)s) AND coalesce(stream_order, 0) >= %(min_order)s
    UNION ALL
    SELECT segmented_stream_id, geom
    FROM unnest(%(boxes)s::bytea[]) AS box JOIN {schema}.streams ON geom && ST_GeomFromWKB(box, %(srid)s)
)
SELECT DISTINCT ON (segmented_stream_id) ST_AsBinary(ST_Simplify(ST_Force2D(geom), %(detail_m)s, true)) AS wkb
FROM wanted
ORDER BY segmented_stream_id
