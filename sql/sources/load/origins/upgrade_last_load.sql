-- If the table was written after its last load, the rows younger than that load's note are the edits.
SELECT t.origin, t.source_version, t.loaded_at, CASE WHEN n.items[2] <> t.version::text THEN n.xmin::text END
FROM fishway.source_tables t
LEFT JOIN fishway.source_notes n ON n.table_name = t.table_name AND n.subject = 'last load'
WHERE t.table_name = %s
