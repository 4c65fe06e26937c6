SELECT
    count(*) FILTER (WHERE effect = 'none'), count(*) FILTER (WHERE effect = 'surprising'),
    count(*) FILTER (WHERE effect <> 'waiting' AND (fate <> ALL (%(minor)s) OR noted_at >= %(since)s)),
    count(*) FILTER (WHERE effect = 'waiting' AND watershed_group_code IS NULL AND noted_at >= %(since)s),
    count(watershed_group_code) FILTER (WHERE effect = 'waiting'),
    array_agg(DISTINCT watershed_group_code) FILTER (WHERE effect = 'waiting' AND watershed_group_code IS NOT NULL)
FROM {schema}.correction_fates
