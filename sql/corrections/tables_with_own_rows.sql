SELECT table_name FROM fishway.origins WHERE kind IN ('file', 'former', 'earlier', 'sql')
UNION
SELECT table_name FROM fishway.sql_edits
