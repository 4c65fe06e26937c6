SELECT
    count(*) FILTER (WHERE effect = 'none'), count(*) FILTER (WHERE effect = 'surprising'),
    count(*) FILTER (WHERE effect = 'waiting'), array_agg(DISTINCT watershed_group_code) FILTER (WHERE effect = 'waiting')
FROM {schema}.correction_fates
