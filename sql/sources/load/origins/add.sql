-- Ids are counted, since a sequence would move in a dry run. Loads take turns.
INSERT INTO fishway.origins (origin_id, table_name, kind, origin, load_order)
SELECT coalesce(max(origin_id), 0) + 1, %(table)s, %(kind)s, %(name)s,
    coalesce(%(order)s::int, greatest(max(load_order), 0) + 1)
FROM fishway.origins
RETURNING origin_id
