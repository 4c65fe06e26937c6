-- Of the `keys`, `decided` has those that nobody claims or whose top claim has its rows kept; `wanted` has those rows.
DROP TABLE IF EXISTS pg_temp.decided, pg_temp.wanted;
CREATE TEMP TABLE decided AS
SELECT key, origin_id
FROM (
    SELECT DISTINCT ON (key) key, origin_id
    FROM ({keys}) unsettled
    LEFT JOIN (SELECT * FROM fishway.claims WHERE table_name = {qualified} OFFSET 0) c USING (key)
    ORDER BY key, load_order DESC, origin_id DESC
) top
WHERE origin_id IS NULL OR EXISTS (SELECT FROM fishway.origin_rows r WHERE r.origin_id = top.origin_id AND r.key = top.key);
ANALYZE decided;

CREATE TEMP TABLE wanted AS
SELECT {columns}
FROM decided
JOIN fishway.origin_rows r USING (origin_id, key)
CROSS JOIN jsonb_populate_record(NULL::{table}, r.cells) t
WHERE r.cells IS NOT NULL
ORDER BY origin_id, r.line, key;
