-- For each group, whether any stream has a mapping code, for each of some species.
SELECT watershed_group_code, ARRAY[{tests}]
FROM {schema}.streams_vw
WHERE watershed_group_code = ANY({groups})
GROUP BY 1
