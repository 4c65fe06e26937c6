-- Accessible stream and habitat, summed over the segments that a plan cannot tell apart.
SELECT watershed_group_code, edge_type, {columns}, sum(length_metre::numeric)::float8 AS length_metre
FROM (
    SELECT *, wscode::text AS wscode_ltree, localcode::text AS localcode_ltree FROM {schema}.streams_vw
) s
WHERE watershed_group_code = ANY (%(wsgs)s) AND greatest({counted}) > 0
GROUP BY watershed_group_code, edge_type, {columns}
