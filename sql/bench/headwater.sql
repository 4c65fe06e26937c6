-- The group that drains through the most others.
SELECT watershed_group_code, count(DISTINCT below_group_code) AS groups_below
FROM {schema}.wsg_drainage
WHERE below_group_code <> watershed_group_code
GROUP BY watershed_group_code
ORDER BY groups_below DESC, watershed_group_code
LIMIT 1
