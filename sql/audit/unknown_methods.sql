SELECT watershed_group_code FROM {table} WHERE coalesce(model, '') NOT IN ('cw', 'mad')
