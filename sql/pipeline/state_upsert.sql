INSERT INTO {schema}.wsg_state AS old (
    watershed_group_code, stage, fingerprint, inputs, row_counts, bundle, bundle_digest, model_version, sources, seconds,
    cuts
)
VALUES (
    %(wsg)s, %(stage)s, %(fingerprint)s, %(inputs)s, %(row_counts)s, %(bundle)s, %(bundle_digest)s,
    %(model_version)s, %(sources)s, %(seconds)s, %(cuts)s
)
ON CONFLICT (watershed_group_code, stage) DO UPDATE SET
    fingerprint = excluded.fingerprint, inputs = excluded.inputs, row_counts = excluded.row_counts,
    bundle = excluded.bundle, bundle_digest = excluded.bundle_digest, model_version = excluded.model_version,
    sources = excluded.sources, seconds = excluded.seconds, built_at = excluded.built_at,
    cuts = excluded.cuts, replacements = old.replacements + CASE WHEN %(is_whole)s THEN 1 ELSE 0 END,
    edited_table = CASE WHEN NOT %(is_whole)s THEN old.edited_table END
