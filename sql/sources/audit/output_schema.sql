-- What this role may do in a schema; no row if there is no such schema.
SELECT
    has_schema_privilege(n.oid, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE'),
    ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid),
    ARRAY(
        SELECT DISTINCT relowner::regrole::text FROM pg_class
        WHERE relnamespace = n.oid AND relname = 'wsg_state' AND NOT pg_has_role(relowner, 'USAGE')
    )
FROM pg_namespace n
WHERE nspname = %s
