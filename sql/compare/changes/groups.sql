SELECT DISTINCT watershed_group_code FROM {schema}.streams_vw WHERE watershed_group_code IS NOT NULL ORDER BY 1
