-- What made each group's model, and the groups that it drains through.
SELECT s.watershed_group_code, s.inputs,
    ARRAY(
        SELECT DISTINCT d.below_group_code COLLATE "C" FROM {schema}.wsg_drainage d
        WHERE d.watershed_group_code = s.watershed_group_code ORDER BY 1
    )
FROM {schema}.wsg_state s
WHERE s.stage = 'model' AND s.watershed_group_code = ANY (%s)
ORDER BY s.watershed_group_code COLLATE "C"
