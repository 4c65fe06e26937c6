SELECT
    l.watershed_group_code AS wsg, u.user_crossing_misc_id, u.crossing_type_code, u.crossing_subtype_code,
    u.barrier_status, u.blue_line_key, u.downstream_route_measure
FROM {user_crossings_misc} u
{on_its_lines}
