-- One group of a layer, in an order that depends on neither the table's history nor the server's locale.
SELECT {columns}
FROM {schema}.{relation} AS layer
WHERE layer.watershed_group_code = {wsg}
ORDER BY layer.blue_line_key, layer.downstream_route_measure, layer.{key} COLLATE "C"
