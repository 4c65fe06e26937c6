-- A blank model means access only.
SELECT watershed_group_code FROM {table} t WHERE coalesce(model, '') NOT IN ('cw', 'mad', '')
