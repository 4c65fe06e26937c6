-- The nearest place on a modelled stream to a longitude and latitude.
SELECT segmented_stream_id, linear_feature_id, watershed_key, blue_line_key,
    ST_InterpolatePoint(geom, point) AS downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text, watershed_group_code,
    ST_Distance(geom, point) AS distance_m
FROM {schema}.streams,
    ST_Transform(ST_Point(%(longitude)s, %(latitude)s, 4326), %(srid)s::int) AS point
WHERE ST_DWithin(geom, point, %(within)s)
ORDER BY distance_m, segmented_stream_id
LIMIT 1
