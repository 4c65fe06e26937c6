SELECT code FROM unnest({groups}::text[]) AS code
WHERE code NOT IN (SELECT DISTINCT watershed_group_code::text FROM {table} t WHERE watershed_group_code IS NOT NULL)
