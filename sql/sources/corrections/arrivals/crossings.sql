{pscis_near}
SELECT modelled_crossing_id, linear_feature_id, blue_line_key, downstream_route_measure, ST_AsEWKB(geom, 'NDR') AS geom
FROM {modelled_stream_crossings} m
WHERE modelled_crossing_id IN (
    SELECT m.modelled_crossing_id
    FROM near JOIN {modelled_stream_crossings} m ON m.geom && ST_Expand(near.geom, %(pscis_link_reach_m)s)
    UNION
    SELECT named.modelled_crossing_id FROM near JOIN named USING (stream_crossing_id)
)
ORDER BY modelled_crossing_id
