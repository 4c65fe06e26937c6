SELECT {key}::bigint AS place, {columns} FROM {table} t
WHERE NOT EXISTS (SELECT FROM given g WHERE g.key = {key})
