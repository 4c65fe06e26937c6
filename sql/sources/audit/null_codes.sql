SELECT linear_feature_id FROM {table} t
WHERE wscode_ltree IS NULL OR (localcode_ltree IS NULL AND wscode_ltree::text NOT LIKE '999%')
