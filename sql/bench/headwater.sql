-- Of the groups with enough culverts left to fix, the one that drains through the most others.
-- Given a number of features, those within a fifth of that size come first.
SELECT watershed_group_code, cardinality(groups_below)
FROM {schema}.wsg_survey s JOIN {schema}.wsg_network USING (watershed_group_code)
WHERE %s <= (
    SELECT count(*) FROM {schema}.crossings c
    WHERE c.watershed_group_code = s.watershed_group_code
        AND crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'
)
ORDER BY abs(features::float8 / %s::integer - 1) <= 0.2 DESC, 2 DESC, 1
LIMIT 1
