-- The rows whose measure no loaded feature holds, or whose span runs more than a metre past the line.
WITH given AS (
    SELECT * FROM unnest(%s::int[], %s::float8[], %s::float8[])
        WITH ORDINALITY AS given (blue_line_key, lower, upper, n)
),
line AS (
    SELECT blue_line_key, min(downstream_route_measure) AS first, max(upstream_route_measure) AS last
    FROM whse_basemapping.fwa_stream_networks_sp
    WHERE blue_line_key IN (SELECT blue_line_key FROM given)
    GROUP BY blue_line_key
)
SELECT n, upper > first AND lower < last
FROM given
JOIN line USING (blue_line_key)
WHERE CASE
    WHEN upper IS NOT NULL THEN lower < first - 1 OR upper > last + 1
    ELSE NOT EXISTS (
        SELECT FROM whse_basemapping.fwa_stream_networks_sp s
        WHERE s.blue_line_key = given.blue_line_key
            AND s.downstream_route_measure - 0.001 < lower AND lower + 0.001 < s.upstream_route_measure
    )
END
