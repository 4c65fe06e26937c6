-- A stream's watershed is one in its group with both of its codes, or else one that holds its midpoint.
-- Among several, it is the one whose centroid is nearest to that midpoint.
WITH stream AS (
    SELECT linear_feature_id, watershed_group_code, wscode_ltree::text AS wscode,
        localcode_ltree::text AS localcode, ST_LineInterpolatePoint(geom, 0.5) AS midpoint
    FROM whse_basemapping.fwa_stream_networks_sp
    WHERE watershed_group_code = ANY (%(groups)s) AND localcode_ltree IS NOT NULL AND NOT wscode_ltree <@ '999'
),
by_code AS (
    SELECT DISTINCT ON (linear_feature_id) linear_feature_id, watershed_feature_id, midpoint
    FROM stream s
    LEFT JOIN (
        SELECT watershed_feature_id, watershed_group_code, wscode_ltree::text AS wscode,
            localcode_ltree::text AS localcode, ST_Centroid(geom) AS centroid
        FROM whse_basemapping.fwa_watersheds_poly
        WHERE watershed_group_code = ANY (%(groups)s)
        OFFSET 0
    ) w USING (watershed_group_code, wscode, localcode)
    ORDER BY linear_feature_id, ST_Distance(midpoint, centroid), watershed_feature_id
),
matched AS MATERIALIZED (
    SELECT linear_feature_id, coalesce(watershed_feature_id, (
        SELECT w.watershed_feature_id
        FROM whse_basemapping.fwa_watersheds_poly w
        WHERE ST_Intersects(w.geom, midpoint)
        ORDER BY ST_Distance(midpoint, ST_Centroid(w.geom)), w.watershed_feature_id
        LIMIT 1
    )) AS watershed_feature_id
    FROM by_code
)
INSERT INTO staged (linear_feature_id, watershed_feature_id)
SELECT * FROM matched WHERE watershed_feature_id IS NOT NULL
