-- A removal that the user agreed to lasts, unless a later load has put the row back.
WITH removals AS MATERIALIZED (
    SELECT origin_id, key FROM fishway.origin_rows WHERE origin_id = ANY ({origins}) AND cells IS NULL
    EXCEPT
    SELECT origin_id, key
    FROM fishway.origin_rows r JOIN {table} t ON {key} = r.key
    WHERE origin_id = ANY ({origins}) AND cells IS NULL
)
SELECT origin_id, key
FROM fishway.claims c
WHERE origin_id = ANY ({origins})
    AND NOT EXISTS (SELECT FROM given g WHERE g.origin_id = c.origin_id AND g.key = c.key)
    AND (origin_id, key) NOT IN (SELECT * FROM removals)
