SELECT digest FROM {schema}.groups WHERE watershed_group_code = %s AND format = 1
