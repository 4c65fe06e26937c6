-- For each loaded table, a text that moves when its rows, or where they came from, change.
SELECT t.table_name, md5(concat(t::text, (
    SELECT string_agg(o::text, ' ' ORDER BY origin_id) FROM fishway.origins o WHERE o.table_name = t.table_name
)))
FROM fishway.source_tables t
