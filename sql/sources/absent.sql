SELECT t.ctid AS place, t.* FROM {table} t WHERE NOT EXISTS (SELECT FROM staged s WHERE {staged_key} = {key})
