SELECT r.version::text
FROM fishway.source_tables r
JOIN pg_trigger t ON t.tgrelid = to_regclass(r.table_name)
WHERE r.table_name = %s AND t.tgname = 'fishway_version' AND t.tgenabled <> 'D'
