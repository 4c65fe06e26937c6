SELECT watershed_group_code, features, groups_below, digests
FROM {schema}.wsg_survey JOIN {schema}.wsg_network USING (watershed_group_code)
ORDER BY watershed_group_code COLLATE "C"
