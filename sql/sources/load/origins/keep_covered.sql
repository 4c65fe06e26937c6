-- Before rows leave the table, the other origins that stood for them get copies.
WITH standing AS MATERIALIZED (
    SELECT origin_id, key FROM fishway.claims c
    WHERE table_name = {qualified} AND origin_id <> ALL ({origins}) AND key IN (SELECT key FROM changing)
        AND NOT EXISTS (SELECT FROM fishway.origin_rows r WHERE r.origin_id = c.origin_id AND r.key = c.key)
),
leaving AS MATERIALIZED (
    SELECT {key}::bigint AS key, fishway.cells(t) AS cells FROM {table} t WHERE {key} IN (SELECT key FROM standing)
)
INSERT INTO fishway.origin_rows (origin_id, key, cells)
SELECT origin_id, key, cells FROM standing JOIN leaving USING (key)
