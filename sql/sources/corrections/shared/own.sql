-- The user's own rows that are in force. One that an earlier release made has no long_id.
SELECT f.origin, f.sheet, f.line, f.row_key, (f.cells ->> 'long_id')::int AS typed_id, r.*
FROM ({wanted_rows}) f, jsonb_populate_record(NULL::{table}, f.cells) r
WHERE f.in_force AND f.origin_kind IN ('file', 'sql')
