CREATE INDEX imported_reaches_source_id ON fishway.imported_reaches (source_id);
CREATE UNIQUE INDEX imported_features_id ON fishway.imported_features (linear_feature_id);
ANALYZE fishway.imported_reaches (source_id), fishway.imported_features, fishway.imported_barriers;
