SELECT watershed_group_code, sum(copies)::int8 AS segments, count(*) AS distinct_segments
FROM (
    SELECT watershed_group_code, count(*) AS copies
    FROM staged
    GROUP BY watershed_group_code, blue_line_key, downstream_route_measure, upstream_route_measure
) AS positions
GROUP BY watershed_group_code
ORDER BY watershed_group_code
