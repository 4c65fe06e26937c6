SELECT bundle FROM {schema}.wsg_state ORDER BY built_at DESC LIMIT 1
