SELECT {key}::bigint AS place, {columns} FROM {table} t
WHERE {key} IN (SELECT key FROM fishway.claims WHERE origin_id = ANY ({origins}))
