-- An input's digest begins with the count of its rows.
SELECT watershed_group_code
FROM {schema}.wsg_state s, CAST(split_part(inputs ->> {input}, ':', 1) AS bigint) AS modelled
WHERE stage = 'barriers' AND modelled >= 5
    AND modelled / 2 >= (SELECT count(*) FROM {table} t WHERE t.watershed_group_code = s.watershed_group_code)
