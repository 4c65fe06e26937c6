-- No rows if the log does not reach back to that version, or if a trigger that writes it is off.
SELECT places FROM fishway.source_changes
WHERE table_name = %(table)s
    AND change_id >= (SELECT min(change_id) FROM fishway.source_changes WHERE version_before = %(version)s::uuid)
    AND 3 = (
        SELECT count(*) FROM pg_trigger
        WHERE tgrelid = to_regclass(%(table)s) AND starts_with(tgname, 'fishway_log_') AND tgenabled IN ('O', 'A')
    )
