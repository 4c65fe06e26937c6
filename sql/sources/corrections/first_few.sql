-- What matters before what does little harm, which is said only when it is new. Then those of the given groups, or
-- of none, before those of other groups; and the newest first.
SELECT {columns} FROM {schema}.correction_fates
WHERE effect <> 'waiting' AND (fate <> ALL (%(minor)s) OR noted_at >= %(since)s)
ORDER BY
    fate = ANY (%(minor)s), coalesce(watershed_group_code = ANY (%(wsgs)s), true) DESC, noted_at DESC,
    watershed_group_code IS NULL, effect, origin, line, subject
LIMIT %(most)s
