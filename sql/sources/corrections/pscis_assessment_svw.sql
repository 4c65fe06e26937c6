WITH supplied AS (
    SELECT DISTINCT ON (key) o.kind, o.origin, key::int AS stream_crossing_id
    FROM fishway.origins o JOIN fishway.origin_keys k USING (origin_id), unnest(k.keys) key
    WHERE o.table_name = %(table)s AND o.kind = 'file'
    ORDER BY key, o.load_order DESC
)
SELECT
    u.origin, NULL AS sheet, NULL AS line, u.stream_crossing_id, 'assessment ' || u.stream_crossing_id AS subject,
    nearest.watershed_group_code AS wsg, nearest.distance_m, 'not_placed' AS fate
FROM supplied u
{assessment}
WHERE c.geom IS NULL AND p.stream_crossing_id IS NOT NULL
