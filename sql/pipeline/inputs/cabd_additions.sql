SELECT
    l.watershed_group_code AS wsg, lower(trim(u.feature_type)) AS feature_type, u.name, u.height AS height_m,
    CASE u.barrier_ind WHEN true THEN 'BARRIER' WHEN false THEN 'PASSABLE' ELSE 'UNKNOWN' END AS barrier_status,
    u.blue_line_key, u.downstream_route_measure
FROM {cabd_additions} u
{on_its_lines}
