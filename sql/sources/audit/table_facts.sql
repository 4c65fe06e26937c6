-- Whether rows are hidden from this role, whether the planner knows the table, and what leads its indexes.
SELECT
    row_security_active(c.oid),
    c.relkind IN ('r', 'm'),
    EXISTS (SELECT FROM pg_stats WHERE schemaname = %(schema)s AND tablename = %(name)s),
    ARRAY(
        SELECT a.attname::text
        FROM pg_index i JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[0]
        WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL
    )
FROM pg_class c
WHERE c.oid = format('%%I.%%I', %(schema)s::text, %(name)s::text)::regclass
