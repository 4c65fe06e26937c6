SELECT t.place, nearest.watershed_group_code
FROM (
    -- Staged geometry has no SRID yet, and bcfishpass keeps CABD's in longitude and latitude.
    SELECT place, CASE ST_SRID(geom) WHEN 0 THEN ST_SetSRID(geom, {srid}) ELSE ST_Transform(geom, {srid}) END AS geom
    FROM ({rows}) r
) t
CROSS JOIN LATERAL (
    SELECT s.watershed_group_code
    FROM whse_basemapping.fwa_stream_networks_sp s
    WHERE s.geom && ST_Expand(t.geom, 1000)
    ORDER BY s.geom <-> t.geom
    LIMIT 1
) nearest
WHERE {nearby}
