SELECT r.key AS place, {columns}
FROM fishway.origin_rows r CROSS JOIN jsonb_populate_record(NULL::{table}, r.cells) t
WHERE r.origin_id = ANY ({origins}) AND r.cells IS NOT NULL
