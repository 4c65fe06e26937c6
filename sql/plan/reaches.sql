-- Accessible stream and habitat, summed over the segments that a plan cannot tell apart.
-- Lengths are summed as whole micrometres, so that they are the same in any order.
SELECT s.watershed_group_code, edge_type, river_code, length_metre, {columns}
FROM (
    SELECT watershed_group_code, edge_type, outcome_id, downstream_id, {position}
        CASE WHEN %(with_rivers)s THEN subpath(wscode_ltree, 0, least(nlevel(wscode_ltree), 2))::text END AS river_code,
        sum((length_metre * 1e6)::int8)::float8 / 1e6 AS length_metre
    FROM {schema}.streams
    WHERE watershed_group_code = ANY (%(wsgs)s)
    GROUP BY {position} watershed_group_code, edge_type, outcome_id, downstream_id, river_code
) s
-- Each is looked up by its key. Left to choose, the planner takes a group that it has no statistics for to be tiny,
-- and compares every pair of rows.
CROSS JOIN LATERAL (
    SELECT * FROM {schema}.segment_outcomes
    WHERE watershed_group_code = s.watershed_group_code AND outcome_id = s.outcome_id
    OFFSET 0
) o
CROSS JOIN LATERAL (
    SELECT *, crossings_head || crossings_tail AS crossings_dnstr
    FROM {schema}.downstream_lists LEFT JOIN {schema}.shared_tails USING (watershed_group_code)
    WHERE watershed_group_code = s.watershed_group_code AND downstream_id = s.downstream_id
    OFFSET 0
) d
WHERE greatest({counted}) > 0
