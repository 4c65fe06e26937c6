-- The highest order on each main flow, in whichever group it is reached.
INSERT INTO staged (blue_line_key, stream_order_max)
SELECT blue_line_key, max(stream_order)
FROM whse_basemapping.fwa_stream_networks_sp
WHERE blue_line_key = watershed_key AND edge_type <> 6010 AND NOT wscode_ltree <@ '999'
GROUP BY blue_line_key
HAVING bool_or(watershed_group_code = ANY (%(groups)s))
