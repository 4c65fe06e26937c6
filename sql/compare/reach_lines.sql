-- The line of each (group, blue line, from, to), by its position in the arrays.
WITH reaches AS (
    SELECT *
    FROM unnest(%s::text[], %s::int8[], %s::float8[], %s::float8[])
         WITH ORDINALITY AS given(watershed_group_code, blue_line_key, from_m, to_m, number)
),
features AS MATERIALIZED (
    SELECT blue_line_key,
           downstream_route_measure AS start_m,
           length_metre,
           ST_Force2D(ST_GeometryN(geom, 1)) AS geom
    FROM whse_basemapping.fwa_stream_networks_sp
    WHERE watershed_group_code IN (SELECT watershed_group_code FROM reaches)
      AND blue_line_key IN (SELECT blue_line_key FROM reaches)
      AND length_metre > 0
)
SELECT r.number,
       ST_AsBinary(ST_Multi(ST_LineMerge(ST_Collect(
           ST_LineSubstring(
               f.geom,
               greatest(0, (r.from_m - f.start_m) / f.length_metre),
               least(1, (r.to_m - f.start_m) / f.length_metre)
           ) ORDER BY f.start_m
       ))))
FROM reaches r
JOIN features f
  ON f.blue_line_key = r.blue_line_key
 AND least(r.to_m, f.start_m + f.length_metre) - greatest(r.from_m, f.start_m) > 0.005
GROUP BY r.number
