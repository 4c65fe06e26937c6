-- For each point, the nearest place on a stream of the network, or on the line that the row names.
-- A culvert is not put on a large river: no culvert carries one.
SELECT s.blue_line_key,
    -- A position on a feature's very end would belong to no feature, or to the next.
    greatest(
        s.downstream_route_measure,
        least(round(ST_InterpolatePoint(s.geom, p.geom)::numeric, 2)::float8, s.upstream_route_measure - 0.01)
    ),
    s.watershed_group_code, s.gnis_name, round(ST_Distance(s.geom, p.geom)::numeric, 2)::float8
FROM unnest(%s::float8[], %s::float8[], %s::int[], %s::int[], %s::bool[])
    WITH ORDINALITY AS given (x, y, srid, line, is_culvert, n)
CROSS JOIN LATERAL (SELECT ST_Transform(ST_SetSRID(ST_MakePoint(x, y), srid), {srid}) AS geom) p
LEFT JOIN LATERAL (
    SELECT *
    FROM (
        (
            SELECT * FROM whse_basemapping.fwa_stream_networks_sp s
            WHERE line IS NULL AND localcode_ltree IS NOT NULL AND NOT wscode_ltree <@ '999' AND edge_type <> 6010
                AND NOT (is_culvert AND (coalesce(stream_order >= %s::int, false) OR edge_type = ANY (%s::int[])))
            ORDER BY s.geom <-> p.geom
            LIMIT 5
        )
        UNION ALL
        SELECT * FROM whse_basemapping.fwa_stream_networks_sp WHERE blue_line_key = line
    ) near
    -- At a confluence, the larger stream.
    ORDER BY ST_Distance(near.geom, p.geom), stream_order DESC, linear_feature_id
    LIMIT 1
) s ON true
ORDER BY n
