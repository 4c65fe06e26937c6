-- The user's own rows that are in force in one fix table.
SELECT f.origin, f.sheet, f.line, r.*
FROM fishway.fix_rows(%(table)s) f, jsonb_populate_record(NULL::{table}, f.cells) r
WHERE f.in_force AND f.origin_kind IN ('file', 'sql')
