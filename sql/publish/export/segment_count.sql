SELECT count(*) FROM {schema}.streams WHERE watershed_group_code = ANY({groups})
