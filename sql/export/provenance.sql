-- What made each group's model.
SELECT watershed_group_code::text, bundle, bundle_digest, model_version, sources
FROM {schema}.wsg_state
WHERE stage = 'model' AND watershed_group_code = ANY({groups})
ORDER BY watershed_group_code COLLATE "C"
