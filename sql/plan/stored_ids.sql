SELECT aggregated_crossings_id FROM {schema}.crossings WHERE aggregated_crossings_id = ANY (%s::text[])
