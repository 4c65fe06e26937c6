INSERT INTO {schema}.wsg_state AS old (
    watershed_group_code, stage, fingerprint, inputs, row_counts, bundle, bundle_digest, model_version, sources, seconds
)
VALUES (
    %(wsg)s, %(stage)s, %(fingerprint)s, %(inputs)s, %(row_counts)s, %(bundle)s, %(bundle_digest)s,
    %(model_version)s, %(sources)s, %(seconds)s
)
ON CONFLICT (watershed_group_code, stage) DO UPDATE SET
    fingerprint = excluded.fingerprint, inputs = excluded.inputs, row_counts = excluded.row_counts,
    bundle = excluded.bundle, bundle_digest = excluded.bundle_digest, model_version = excluded.model_version,
    sources = excluded.sources, seconds = excluded.seconds, built_at = excluded.built_at,
    replacements = old.replacements + 1, edited_table = NULL
