SELECT visit_id FROM {schema}.crossing_visits WHERE aggregated_crossings_id = %s AND result = %s AND is_deciding
