WITH promoted AS (
    DELETE FROM fishway.context_groups WHERE watershed_group_code <> ALL (%(groups)s::text[])
)
INSERT INTO fishway.context_groups
SELECT unnest(%(groups)s::text[])
ON CONFLICT DO NOTHING;
