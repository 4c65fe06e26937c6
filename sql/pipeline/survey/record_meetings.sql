UPDATE {schema}.wsg_survey s SET
    meeting_lines = coalesce(meeting.lines, '{{}}'),
    meeting_features = %(digests)s::jsonb ->> s.watershed_group_code,
    groups_below = coalesce(drainage.below, '{{}}'),
    digests = jsonb_build_object(
        'wsg_drainage', concat_ws(' ', drainage.digest, inflow.digest, '.'),
        'wsg_meeting_codes', concat(codes.digest, '.'),
        'shared_waterbodies', (SELECT concat(sum(hashtextextended(w::text, 0)), '.') FROM {schema}.shared_waterbodies w)
    )
FROM {schema}.wsg_network n
LEFT JOIN (
    SELECT watershed_group_code, array_agg(blue_line_key ORDER BY blue_line_key) AS lines
    FROM {schema}.wsg_lines WHERE blue_line_key = ANY (%(lines)s) GROUP BY 1
) meeting USING (watershed_group_code)
LEFT JOIN (
    SELECT watershed_group_code, array_agg(DISTINCT below_group_code) AS below, sum(hashtextextended(d::text, 0)) AS digest
    FROM {schema}.wsg_drainage d GROUP BY 1
) drainage USING (watershed_group_code)
LEFT JOIN (
    SELECT below_group_code AS watershed_group_code, sum(hashtextextended(d::text, 0)) AS digest
    FROM {schema}.wsg_drainage d GROUP BY 1
) inflow USING (watershed_group_code)
LEFT JOIN (
    SELECT watershed_group_code, sum(hashtextextended(wscode, 0)) AS digest FROM {schema}.wsg_meeting_codes GROUP BY 1
) codes USING (watershed_group_code)
WHERE n.watershed_group_code = s.watershed_group_code
