-- The loader's tables that this role owns and that have none of the log's triggers yet.
SELECT n.nspname, c.relname
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE t.tgname = 'fishway_version' AND c.relname = ANY (%s) AND pg_has_role(c.relowner, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = c.oid AND starts_with(g.tgname, 'fishway_log_'))
