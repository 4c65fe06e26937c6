SELECT t.place, o.watershed_group_code
FROM ({rows}) t
JOIN {other} o ON o.blue_line_key = t.blue_line_key
    AND o.downstream_route_measure - 0.001 < t.downstream_route_measure
    AND t.downstream_route_measure + 0.001 < o.upstream_route_measure
