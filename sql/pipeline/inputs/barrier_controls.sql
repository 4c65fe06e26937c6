SELECT
    l.watershed_group_code AS wsg, u.blue_line_key, u.downstream_route_measure,
    CASE u.barrier_ind WHEN true THEN 'BARRIER' WHEN false THEN 'PASSABLE' ELSE 'UNKNOWN' END AS says
FROM {user_barriers_definite_control} u
{on_its_lines}
