-- The sources that stale groups were modelled from.
SELECT sources FROM {schema}.wsg_state WHERE stage = 'model' AND watershed_group_code = ANY(%s)
