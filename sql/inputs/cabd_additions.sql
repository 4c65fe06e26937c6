SELECT
    l.watershed_group_code AS wsg, u.feature_type, u.name, u.height AS height_m,
    u.barrier_ind IS TRUE AS is_barrier, u.blue_line_key, u.downstream_route_measure
FROM {cabd_additions} u
{on_its_lines}
