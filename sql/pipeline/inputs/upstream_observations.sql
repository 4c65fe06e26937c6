SELECT above.below_group_code AS wsg, o.watershed_group_code AS origin, o.*
FROM (
    SELECT DISTINCT below_group_code, watershed_group_code FROM {schema}.wsg_drainage
    WHERE below_group_code = ANY (%(wsgs)s)
) above
JOIN {schema}.leading_observations o USING (watershed_group_code)
UNION ALL
-- A group whose streams are not loaded has no known drainage, so its observations are found by their codes.
SELECT n.watershed_group_code, o.watershed_group_code, o.*
FROM {schema}.wsg_network n
JOIN ({usable_observations}) o ON n.root_codes @> o.wscode_ltree::ltree
WHERE n.watershed_group_code = ANY (%(wsgs)s) AND o.watershed_group_code = ANY (%(unloaded_groups)s)
