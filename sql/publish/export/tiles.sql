-- Cut features into the tiles of one layer. Each feature names the tiles that it touches, and one sort,
-- which spills to the server's disk, brings each tile's together: no index and no query for each tile.
-- The features have: id, min_zoom, max_zoom, attributes (jsonb) and geom (Web Mercator).
SELECT z, x, y, ST_AsMVT(feature, {layer} ORDER BY f.id COLLATE "C")
FROM ({features} OFFSET 0) AS f,
    generate_series(f.min_zoom, f.max_zoom) AS z,
    LATERAL (SELECT 20037508.342789244::float8 AS half_world) AS world,
    LATERAL (SELECT 2 * half_world / 2 ^ z AS side) AS tile,
    LATERAL (
        SELECT
            -- Keep a quarter of a pixel of detail, and more in the tiles that are magnified.
            ST_Simplify(f.geom, side / CASE WHEN z < {max_zoom} THEN 2048 ELSE 8192 END, true) AS geom,
            ST_Expand(box2d(f.geom), side / 64) AS reach
        OFFSET 0
    ) AS drawn,
    generate_series(
        floor((half_world + ST_XMin(reach)) / side)::int, floor((half_world + ST_XMax(reach)) / side)::int
    ) AS x,
    generate_series(
        floor((half_world - ST_YMax(reach)) / side)::int, floor((half_world - ST_YMin(reach)) / side)::int
    ) AS y,
    LATERAL (
        SELECT f.attributes, ST_AsMVTGeom(drawn.geom, ST_TileEnvelope(z, x, y), 4096, 64) AS geom OFFSET 0
    ) AS feature
WHERE feature.geom IS NOT NULL
GROUP BY z, x, y
