WITH supplied AS (
    SELECT DISTINCT ON (key) o.kind, o.origin, key::int AS stream_crossing_id
    FROM fishway.origins o JOIN fishway.origin_keys k USING (origin_id), unnest(k.keys) key
    WHERE o.table_name = %(table)s AND o.kind = 'file' AND key = ANY (%(keys)b::bigint[])
    ORDER BY key, o.load_order DESC
)
SELECT
    u.origin, NULL AS sheet, NULL AS line, u.stream_crossing_id AS row_key, u.stream_crossing_id,
    'assessment ' || u.stream_crossing_id AS subject,
    coalesce(c.watershed_group_code, nearest.watershed_group_code) AS wsg, nearest.distance_m,
    CASE WHEN c.geom IS NULL THEN 'not_placed' END AS fate, c.geom IS NOT NULL AS never_waits
FROM supplied u
{assessment}
WHERE p.stream_crossing_id IS NOT NULL
