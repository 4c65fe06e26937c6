SELECT DISTINCT aggregated_crossings_id, (modelled_crossing_id + 1000000000)::text
FROM {schema}.crossing_visits v JOIN {schema}.crossings c USING (aggregated_crossings_id)
WHERE v.watershed_group_code = %s AND visit_source = 'CREW'
