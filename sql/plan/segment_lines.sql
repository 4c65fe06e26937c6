-- The segments that start at these places, which are numbered from 0, as 2D lines in degrees.
SELECT p.number - 1 AS place, segmented_stream_id, gnis_name AS stream_name,
    ST_AsBinary(ST_Transform(ST_Force2D(geom), 4326)) AS wkb
FROM {schema}.streams
JOIN unnest(%s::int8[], %s::float8[]) WITH ORDINALITY AS p (blue_line_key, downstream_route_measure, number)
    USING (blue_line_key, downstream_route_measure)
ORDER BY 1
