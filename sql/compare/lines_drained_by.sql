-- The lines of one group that any group above drains by.
SELECT ARRAY(SELECT DISTINCT blue_line_key FROM {schema}.wsg_drainage WHERE below_group_code = %s)
