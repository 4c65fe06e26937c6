-- The time is part of it because a group with deleted rows is rebuilt under the same fingerprint.
SELECT fingerprint || ' ' || extract(epoch FROM built_at)
FROM {schema}.wsg_state
WHERE watershed_group_code = %s AND stage = 'model'
