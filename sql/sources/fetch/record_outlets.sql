WITH traced AS (
    SELECT * FROM unnest(
        %(group)s::text[],
        %(wscode_ltree)s::text[],
        %(localcode_ltree)s::text[],
        %(blue_line_key)s::float8[]::integer[],
        %(downstream_route_measure)s::float8[]
    ) AS t (watershed_group_code, wscode, localcode, blue_line_key, downstream_route_measure)
),
withdrawn AS (
    DELETE FROM fishway.published_outlets
    WHERE (watershed_group_code, blue_line_key) NOT IN (SELECT watershed_group_code, blue_line_key FROM traced)
)
INSERT INTO fishway.published_outlets
TABLE traced EXCEPT TABLE fishway.published_outlets
ON CONFLICT (watershed_group_code, blue_line_key) DO UPDATE
SET (wscode, localcode, downstream_route_measure)
    = (excluded.wscode, excluded.localcode, excluded.downstream_route_measure);
