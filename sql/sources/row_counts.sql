-- The rows that are being replaced, and the rows that replace them.
SELECT code, count(*) FILTER (WHERE NOT is_staged), count(*) FILTER (WHERE is_staged)
FROM (
    SELECT {group} AS code, false AS is_staged FROM {table} t JOIN replaced r ON r.place = t.ctid
    UNION ALL
    SELECT {group}, true FROM staged
) both_sides
GROUP BY code
ORDER BY code
