-- For each group whose barriers nobody has edited, a text that moves when they change or a row is typed in.
SELECT s.watershed_group_code, concat_ws(' ', extract(epoch FROM s.built_at), typed.rows)
FROM {schema}.wsg_state s
LEFT JOIN (
    SELECT watershed_group_code, sum(hash_record_extended(ROW(barrier_id, xmin::text), 0)) AS rows
    FROM {schema}.barriers
    WHERE barrier_source <> ALL ({built_sources}::text[]) AND (attributes ? 'source_table') IS NOT TRUE
    GROUP BY 1
) typed USING (watershed_group_code)
WHERE s.stage = 'barriers' AND s.edited_table IS NULL
