-- And whether one of those rows could lie over another. A published row never lies over the user's.
SELECT table_name, count(*) > 1
FROM (
    SELECT table_name FROM fishway.origins WHERE kind IN ('file', 'former', 'earlier', 'sql')
    UNION ALL
    SELECT DISTINCT table_name FROM fishway.sql_edits
) suppliers
GROUP BY table_name
