DELETE FROM {schema}.crossings_totals
WHERE (watershed_group_code, aggregated_crossings_id) IN (SELECT * FROM unnest(%s::text[], %s::text[]))
