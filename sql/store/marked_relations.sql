-- The views or tables of a schema that bear one of Fishway's comments.
SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE nspname = %s AND relkind IN ('r', 'v') AND obj_description(c.oid, 'pg_class') = %s
