SELECT
    l.watershed_group_code AS wsg, u.barrier_type AS barrier_subtype, u.barrier_name AS name,
    u.blue_line_key, u.downstream_route_measure
FROM {user_barriers_definite} u
{on_its_lines}
