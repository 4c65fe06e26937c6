-- The rows of one fix table that are to be judged, each with its key.
SELECT f.*, {key} AS row_key
FROM fishway.fix_rows(%(table)s, %(keys)b::bigint[], ARRAY(SELECT ctid FROM {table} t WHERE {key} = ANY (%(keys)b::bigint[]))) f,
    jsonb_populate_record(NULL::{table}, f.cells) t
