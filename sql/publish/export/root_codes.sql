-- Whether any of the groups, and whether all of them, lie under one watershed code.
SELECT bool_or(is_under), bool_and(is_under)
FROM unnest({groups}) AS wsg,
    LATERAL (
        SELECT wscode_ltree <@ %s::ltree AS is_under
        FROM {schema}.streams
        WHERE watershed_group_code = wsg AND wscode_ltree IS NOT NULL
        LIMIT 1
    ) AS sample
