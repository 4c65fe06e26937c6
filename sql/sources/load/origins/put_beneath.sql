-- Incoming rows whose keys a higher origin claims are kept aside, and the table is left as it is.
WITH covered AS (
    DELETE FROM changing
    WHERE key IN (
        SELECT key FROM fishway.claims
        WHERE table_name = {qualified} AND load_order > (SELECT load_order FROM fishway.origins WHERE origin_id = {origin})
    )
    RETURNING key
)
INSERT INTO fishway.origin_rows (origin_id, key, cells)
SELECT {origin}, {key}, fishway.cells(t) FROM incoming t WHERE {key} IN (SELECT key FROM covered)
