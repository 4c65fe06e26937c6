-- The user's own rows that are in force in one fix table, the latest first.
SELECT origin, sheet, line, cells
FROM fishway.fix_rows(%s)
WHERE in_force AND origin_kind IN ('file', 'sql')
ORDER BY loaded_at DESC, line DESC
