-- Those of the given groups, or of none, before those of other groups; and the newest first.
SELECT {columns} FROM {schema}.correction_fates
WHERE effect <> 'waiting'
ORDER BY coalesce(watershed_group_code = ANY (%s), true) DESC, noted_at DESC, watershed_group_code IS NULL, effect, origin, line, subject
LIMIT %s
