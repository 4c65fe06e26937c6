-- Of the groups with enough culverts left to fix, the one that drains through the most others.
SELECT watershed_group_code, cardinality(groups_below)
FROM {schema}.wsg_survey s
WHERE %s <= (
    SELECT count(*) FROM {schema}.crossings c
    WHERE c.watershed_group_code = s.watershed_group_code
        AND crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'
)
ORDER BY 2 DESC, 1
LIMIT 1
