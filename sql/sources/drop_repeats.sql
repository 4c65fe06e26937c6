-- Downloads that overlap hold the same row twice.
DELETE FROM staged
WHERE ctid IN (
    SELECT place
    FROM (SELECT ctid AS place, row_number() OVER (PARTITION BY md5(record_send(t))) AS copy FROM staged t) r
    WHERE copy > 1
)
