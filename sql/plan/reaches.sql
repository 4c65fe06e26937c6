-- Accessible stream and habitat, summed over the segments that a plan cannot tell apart.
-- Lengths are summed as whole micrometres, so that they are the same in any order.
SELECT watershed_group_code, edge_type, river_code, length_metre, {columns}
FROM (
    SELECT watershed_group_code, edge_type, outcome_id, downstream_id, {position}
        CASE WHEN %(with_rivers)s THEN subpath(wscode_ltree, 0, least(nlevel(wscode_ltree), 2))::text END AS river_code,
        sum((length_metre * 1e6)::int8)::float8 / 1e6 AS length_metre
    FROM {schema}.streams
    WHERE watershed_group_code = ANY (%(wsgs)s)
    GROUP BY {position} watershed_group_code, edge_type, outcome_id, downstream_id, river_code
) s
JOIN {schema}.segment_outcomes USING (watershed_group_code, outcome_id)
JOIN (
    SELECT *, crossings_head || crossings_tail AS crossings_dnstr
    FROM {schema}.downstream_lists LEFT JOIN {schema}.shared_tails USING (watershed_group_code)
) d USING (watershed_group_code, downstream_id)
WHERE greatest({counted}) > 0
