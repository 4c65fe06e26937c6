-- When the groups were last modelled, and whether their streams lie under one watershed code.
SELECT max(built_at) AS modelled_at, bool_or(sample.is_under) AS is_under
FROM {schema}.wsg_state state
LEFT JOIN LATERAL (
    SELECT wscode_ltree <@ %(root)s::ltree AS is_under
    FROM {schema}.streams
    WHERE watershed_group_code = state.watershed_group_code AND wscode_ltree IS NOT NULL
    LIMIT 1
) AS sample ON true
WHERE watershed_group_code = ANY (%(wsgs)s) AND stage = 'model'
