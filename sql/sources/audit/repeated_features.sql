SELECT linear_feature_id FROM {table} t GROUP BY linear_feature_id HAVING count(*) > 1
