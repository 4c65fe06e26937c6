-- Groups with a river that starts part-way up its line, or joins a stream that is not in the table.
WITH lines AS MATERIALIZED (
    SELECT DISTINCT ON (blue_line_key)
        watershed_group_code, downstream_route_measure, stream_order, wscode_ltree::text AS code
    FROM {table} t
    WHERE blue_line_key = watershed_key AND NOT wscode_ltree <@ '999'
    ORDER BY blue_line_key, downstream_route_measure
)
SELECT watershed_group_code FROM lines WHERE stream_order >= 3 AND downstream_route_measure > 1
UNION
SELECT watershed_group_code FROM lines l
-- A code of 900 and up with one label is a coastline, not a stream.
WHERE stream_order >= 3 AND code ~ '^([0-8]\d*|9\d*\.\d+)\.'
    AND NOT EXISTS (SELECT FROM lines p WHERE p.code = regexp_replace(l.code, '\.\d+$', ''))
-- Neighbours are not modelled, so what lies below them does not matter.
EXCEPT
SELECT unnest({neighbours}::text[])
