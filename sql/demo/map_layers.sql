-- Each shape on the demo's map, with the word that says how to draw it.
SELECT 'stream' AS layer, {mapping_code} AS kind, ST_AsBinary(ST_Force2D(geom)) AS shape
FROM {schema}.streams_vw
UNION ALL
SELECT 'lake', '', ST_AsBinary(ST_Force2D(geom))
FROM whse_basemapping.fwa_lakes_poly
UNION ALL
SELECT 'barrier', barrier_source, ST_AsBinary(ST_Force2D(geom))
FROM {schema}.barriers
WHERE {species} = ANY(blocks_species)
UNION ALL
SELECT 'group', watershed_group_code, ST_AsBinary(ST_Centroid(ST_Collect(ST_StartPoint(geom))))
FROM {schema}.streams
GROUP BY watershed_group_code
