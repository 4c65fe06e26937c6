-- Downloads that overlap hold the same row twice.
DELETE FROM staged
WHERE ctid IN (
    SELECT place
    FROM (
        SELECT ctid AS place, rank() OVER (PARTITION BY md5(record_send(ROW({columns}))) ORDER BY {copy}) AS copy
        FROM staged t
        WHERE {key} IN ({keys})
    ) r
    WHERE copy > 1
)
