-- The lines of a group that others drain through and that have a structure on them.
SELECT array_agg(blue_line_key)
FROM (SELECT DISTINCT below_group_code, blue_line_key FROM {schema}.wsg_drainage WHERE below_group_code = %s) d
WHERE EXISTS (
    SELECT FROM {schema}.barriers b
    JOIN {schema}.crossings_context x ON x.watershed_group_code = b.watershed_group_code
        AND x.aggregated_crossings_id IN (b.barrier_id, split_part(b.barrier_id, ':', 2))
    WHERE b.blue_line_key = d.blue_line_key AND b.watershed_group_code || '' = d.below_group_code
)
