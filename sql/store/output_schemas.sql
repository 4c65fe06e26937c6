-- The output schemas whose barriers this role may move.
SELECT nspname
FROM pg_namespace n
JOIN pg_class b ON b.relnamespace = n.oid AND b.relname = 'barriers'
JOIN pg_class s ON s.relnamespace = n.oid AND s.relname = 'wsg_state'
WHERE has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(b.oid, 'SELECT') AND has_table_privilege(b.oid, 'DELETE')
ORDER BY 1
