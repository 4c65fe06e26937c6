SELECT linear_feature_id FROM {table} GROUP BY linear_feature_id HAVING count(*) > 1
