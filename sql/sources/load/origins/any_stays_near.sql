-- Whether any of these moves from one position to another is short. One that mends a position off the streams is.
WITH moves AS (
    SELECT * FROM unnest(%s::float8[], %s::float8[], %s::float8[], %s::float8[])
        WITH ORDINALITY AS m (old_line, old_measure, new_line, new_measure, move)
),
ends AS (
    SELECT move, is_old, ST_GeometryN(ST_LocateAlong(s.geom, measure), 1) AS geom
    FROM moves, LATERAL (VALUES (true, old_line, old_measure), (false, new_line, new_measure)) e (is_old, line, measure)
    JOIN whse_basemapping.fwa_stream_networks_sp s
        ON s.blue_line_key = line::int AND measure BETWEEN s.downstream_route_measure AND s.upstream_route_measure
)
SELECT EXISTS (
    SELECT FROM moves
    LEFT JOIN ends old ON old.move = moves.move AND old.is_old
    LEFT JOIN ends new ON new.move = moves.move AND NOT new.is_old
    CROSS JOIN (SELECT %s::float8 AS most) limits
    WHERE (old_line = new_line AND (abs(old_measure - new_measure) <= most OR old.geom IS NULL))
        OR (old_measure = new_measure AND old.geom IS NULL)
        OR ST_DWithin(old.geom, new.geom, most)
)
