SELECT ST_AsBinary(geom, 'NDR'), segmented_stream_id, {columns}
FROM {schema}.streams_vw
WHERE geom && ST_Expand(ST_Point(%s, %s, 3005), %s / 2.0, %s / 2.0)
