-- Some of the stored upstream totals of these crossings.
SELECT aggregated_crossings_id, watershed_group_code, {columns}
FROM {schema}.crossings_vw
WHERE aggregated_crossings_id = ANY (%s::text[])
