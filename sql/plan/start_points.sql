-- Where the stream behind a crossing begins, with the codes of the feature there, if that is loaded.
SELECT p.aggregated_crossings_id::text AS id, p.blue_line_key, p.downstream_route_measure,
    s.watershed_key, s.wscode_ltree::text, s.localcode_ltree::text, s.watershed_group_code
FROM {start_points} p
CROSS JOIN LATERAL (
    SELECT watershed_key, wscode_ltree, localcode_ltree, watershed_group_code
    FROM {streams} s
    WHERE s.blue_line_key = p.blue_line_key
        AND s.downstream_route_measure <= p.downstream_route_measure + %(tolerance)s
        AND p.downstream_route_measure < s.downstream_route_measure + s.length_metre
    ORDER BY s.downstream_route_measure DESC
    LIMIT 1
) s
WHERE p.aggregated_crossings_id IS NOT NULL
ORDER BY 1, 2, 3
