-- A table of results has three triggers, and a derived table one. ENABLE TRIGGER ALL does not restore ALWAYS.
SELECT c.relname
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = %(schema)s AND starts_with(t.tgname, 'fishway_edited') AND t.tgenabled = 'A'
GROUP BY 1 HAVING count(*) = CASE WHEN c.relname = ANY (%(results)s) THEN 3 ELSE 1 END
