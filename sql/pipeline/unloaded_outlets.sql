-- For each loaded group, where each group above it that is not loaded leaves for the sea.
SELECT
    d.drains_through, d.watershed_group_code, o.blue_line_key, o.downstream_route_measure,
    o.wscode::text, o.localcode::text
FROM fishway.published_drainage d
LEFT JOIN fishway.published_outlets o USING (watershed_group_code)
WHERE d.drains_through = ANY (%(loaded)s) AND d.watershed_group_code <> ALL (%(loaded)s)
ORDER BY 1, 2, 3, 4
