UPDATE fishway.source_tables
SET loaded_at = now(),
    origin = coalesce(%(origin)s, origin),
    source_version = coalesce(%(version)s, source_version),
    row_count = (SELECT count(*) FROM {table})
WHERE table_name = %(table)s
RETURNING row_count
