-- The dams and waterfalls that could snap to a group's streams.
WITH frame AS (SELECT ST_SRID(extent) AS srid FROM {schema}.wsg_network WHERE extent IS NOT NULL LIMIT 1),
cabd AS (
    SELECT
        kind, cabd_id, ST_Transform(ST_GeometryN(geom, 1), (SELECT srid FROM frame)) AS geom,
        x.blue_line_key AS named_blue_line_key
    FROM (
        SELECT 'dams' AS kind, cabd_id, geom FROM {dams} d
        UNION ALL
        SELECT 'waterfalls', cabd_id, geom FROM {waterfalls} w
    ) c
    LEFT JOIN {cabd_blkey_xref} x USING (cabd_id)
    -- This names no column of the join, so that most rows are dropped before it.
    WHERE (
            geom && ({search_box})
            OR (
                ST_SRID(geom) <> (SELECT srid FROM frame)
                OR c.cabd_id IN (SELECT cabd_id FROM {cabd_blkey_xref} x WHERE blue_line_key IS NOT NULL)
            ) AND NOT ST_IsEmpty(geom)
        )
        AND NOT EXISTS (SELECT FROM {cabd_exclusions} e WHERE e.cabd_id = c.cabd_id)
)
SELECT n.watershed_group_code AS wsg, p.*
FROM {schema}.wsg_network n, cabd p, (SELECT %(cabd_snap_m)s::float8 AS reach) r
WHERE n.watershed_group_code = ANY (%(wsgs)s) AND p.named_blue_line_key IS NULL AND {near_the_group}
UNION ALL
SELECT l.watershed_group_code, p.*
FROM cabd p JOIN {schema}.wsg_lines l ON l.blue_line_key = p.named_blue_line_key
WHERE l.watershed_group_code = ANY (%(wsgs)s)
