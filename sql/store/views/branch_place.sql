row_number() OVER (
    PARTITION BY watershed_group_code
    ORDER BY wscode_ltree, localcode_ltree, downstream_route_measure, blue_line_key, aggregated_crossings_id
)
