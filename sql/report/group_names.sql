SELECT watershed_group_code, watershed_group_name
FROM whse_basemapping.fwa_watershed_groups_poly
WHERE watershed_group_code = ANY (%s) AND watershed_group_name IS NOT NULL
