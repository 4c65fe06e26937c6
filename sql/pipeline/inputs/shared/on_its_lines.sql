-- Row u lies on the part of a blue line that is in the group, give or take rounding.
JOIN {schema}.wsg_lines l ON l.blue_line_key = u.blue_line_key
    AND u.downstream_route_measure BETWEEN l.measure_min - 2 AND l.measure_max + 2
WHERE l.watershed_group_code = ANY (%(wsgs)s)
