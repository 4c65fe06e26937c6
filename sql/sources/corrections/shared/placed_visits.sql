SELECT visit_id, watershed_group_code FROM {schema}.crossing_visits
