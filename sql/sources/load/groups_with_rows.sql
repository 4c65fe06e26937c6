SELECT DISTINCT watershed_group_code FROM {table}
