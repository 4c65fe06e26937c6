SELECT EXISTS (SELECT FROM {schema}.streams_vw WHERE watershed_group_code = ANY({groups}) AND {column} <> '')
