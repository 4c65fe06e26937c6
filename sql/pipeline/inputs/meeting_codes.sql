SELECT watershed_group_code AS wsg, wscode FROM {schema}.wsg_meeting_codes WHERE watershed_group_code = ANY (%(wsgs)s)
