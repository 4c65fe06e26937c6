SELECT watershed_group_code, inputs, row_counts, bundle, edited_table, cuts
FROM {schema}.wsg_state WHERE stage = %s AND watershed_group_code = ANY (%s) ORDER BY 1
