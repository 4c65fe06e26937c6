-- A column of the user's lines, as typed, for each feature of an imported network.
SELECT linear_feature_id, source_id, length_km, attributes ->> %(column)s AS text
FROM (SELECT linear_feature_id, source_id FROM fishway.imported_features) f
JOIN (SELECT source_id, length_km, attributes FROM fishway.imported_reaches) r USING (source_id)
