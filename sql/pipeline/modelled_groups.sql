SELECT watershed_group_code FROM {schema}.wsg_state WHERE stage = 'model' ORDER BY watershed_group_code
