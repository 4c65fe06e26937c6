-- The lines of a group that others drain through, and that have a structure on them.
SELECT blue_line_key
FROM (SELECT DISTINCT below_group_code, blue_line_key FROM {schema}.wsg_drainage WHERE below_group_code = %s) d
WHERE EXISTS (
    SELECT FROM {schema}.barriers b
    WHERE b.blue_line_key = d.blue_line_key AND b.watershed_group_code || '' = d.below_group_code
        AND b.barrier_source <> ALL ({natural_sources}::text[])
    OFFSET 0
)
