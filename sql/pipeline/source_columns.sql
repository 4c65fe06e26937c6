-- The source tables that exist, with their columns, and whether the loader's trigger is watching each.
SELECT
    c.relname, c.relkind IN ('r', 'p', 'm'),
    -- This moves if the table is made again or truncated, or if its triggers are ever switched off.
    concat_ws('/', c.oid, c.relfilenode, (SELECT sum(g.xmin::text::bigint) FROM pg_trigger g WHERE g.tgrelid = c.oid)),
    has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
    EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = c.oid AND g.tgname = 'fishway_version' AND g.tgenabled <> 'D'),
    (
        SELECT jsonb_object_agg(a.attname, t.typname)
        FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    )
FROM unnest(%s::name[], %s::name[]) AS wanted (schema, name)
JOIN pg_namespace n ON n.nspname = wanted.schema
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name
