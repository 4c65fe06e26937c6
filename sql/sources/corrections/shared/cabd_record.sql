-- The dam or waterfall u.cabd_id, whether it is excluded, the barrier that the model made of it, and its stream.
LEFT JOIN (
    SELECT cabd_id, 'CABD' AS source, ST_Transform(ST_GeometryN(geom, 1), %(srid)s::int) AS geom FROM {dams} d
    UNION ALL SELECT cabd_id, 'FALLS', ST_Transform(ST_GeometryN(geom, 1), %(srid)s::int) FROM {waterfalls} w
) p ON p.cabd_id = u.cabd_id::text
CROSS JOIN LATERAL (SELECT EXISTS (SELECT FROM {cabd_exclusions} e WHERE e.cabd_id = p.cabd_id) AS is_excluded) e
LEFT JOIN ({barriers}) b ON b.barrier_id = p.source || ':' || p.cabd_id
LEFT JOIN LATERAL ({nearest_stream}) nearest ON true
