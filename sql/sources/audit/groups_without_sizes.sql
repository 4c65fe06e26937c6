SELECT code FROM unnest({groups}::text[]) AS code
WHERE NOT EXISTS (
    SELECT FROM {streams} s
    JOIN {table} t ON t.linear_feature_id = s.linear_feature_id
    WHERE s.watershed_group_code = code AND t.{size} IS NOT NULL
)
