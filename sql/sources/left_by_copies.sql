-- Files of whose rows at least half are staged, and how many of their other rows are still stored.
-- Keys are grouped and not joined, since the planner cannot estimate them and may loop.
WITH keys AS (
    SELECT key, array_agg(origin) AS origins, bool_or(is_staged) AS is_staged, bool_or(NOT is_staged) AS is_stored
    FROM (
        SELECT unnest(items) AS key, substr(subject, length('keys of ') + 1) AS origin, NULL::bool AS is_staged
        FROM fishway.source_notes
        WHERE table_name = {qualified} AND starts_with(subject, 'keys of ')
        UNION ALL
        SELECT {key}::text, NULL, true FROM staged t
        UNION ALL
        SELECT {key}::text, NULL, false FROM {table} t
    ) seen
    GROUP BY key
)
SELECT origin, count(*) FILTER (WHERE is_stored AND NOT is_staged)
FROM keys, unnest(origins) AS origin
WHERE origin IS NOT NULL
GROUP BY origin
HAVING 2 * count(*) FILTER (WHERE is_staged) >= count(*) AND bool_or(is_stored AND NOT is_staged)
ORDER BY origin
