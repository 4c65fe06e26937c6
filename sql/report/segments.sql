-- The segments that start at these places, which are numbered from 0, simplified for drawing.
SELECT p.number - 1 AS place, ST_AsBinary(ST_Simplify(ST_Force2D(geom), %(detail_m)s, true)) AS wkb
FROM {schema}.streams
JOIN unnest(%(keys)s::int8[], %(measures)s::float8[]) WITH ORDINALITY
    AS p (blue_line_key, downstream_route_measure, number) USING (blue_line_key, downstream_route_measure)
WHERE watershed_group_code = ANY (%(wsgs)s)
ORDER BY 1
