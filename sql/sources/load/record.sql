UPDATE fishway.source_tables
SET loaded_at = now(),
    origin = coalesce(%(origin)s, origin),
    source_version = coalesce(%(version)s, source_version),
    row_count = CASE WHEN %(recount)s THEN (SELECT count(*) FROM {table}) ELSE row_count END
WHERE table_name = %(table)s
RETURNING row_count
