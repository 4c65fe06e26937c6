SELECT linear_feature_id FROM {table} t
WHERE wscode_ltree IS NULL OR (localcode_ltree IS NULL AND NOT wscode_ltree <@ '999')
