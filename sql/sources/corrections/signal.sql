-- Moves when a source table is loaded or edited, or a group is modelled.
SELECT md5(concat(
    (SELECT string_agg(t::text, ' ' ORDER BY table_name) FROM fishway.source_tables t),
    (SELECT string_agg(o::text, ' ' ORDER BY origin_id) FROM fishway.origins o),
    (SELECT string_agg(fingerprint, ' ' ORDER BY watershed_group_code, stage) FROM {schema}.wsg_state)
))
