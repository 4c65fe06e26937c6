INSERT INTO {schema}.groups (watershed_group_code, segments, digest, origin) VALUES (%s, %s, %s, %s)
