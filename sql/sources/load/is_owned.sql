-- The trigger tells the loader's table from one that someone made later under the same name.
SELECT EXISTS (
    SELECT FROM pg_trigger t
    JOIN pg_class c ON c.oid = t.tgrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN fishway.source_tables r ON r.table_name = n.nspname || '.' || c.relname
    WHERE t.tgname = 'fishway_version' AND n.nspname = %s AND c.relname = %s
)
