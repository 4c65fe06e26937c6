SELECT {key} FROM {table} f
WHERE {key} IS NOT NULL AND {in_loaded_group}
    AND NOT EXISTS (SELECT FROM ({targets}) t WHERE t.{key}::text = f.{key}::text)
    AND {key}::text NOT IN (SELECT unnest({published}::text[]))
