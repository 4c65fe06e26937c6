-- On the largest streams, where a fix changes most.
SELECT aggregated_crossings_id, modelled_crossing_id, blue_line_key || ':' || floor(downstream_route_measure - 10)
FROM {schema}.crossings
WHERE watershed_group_code = %s AND crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'
ORDER BY stream_magnitude DESC, aggregated_crossings_id
LIMIT %s
