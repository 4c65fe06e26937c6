-- The natural barriers of these groups that would stop an access model's species, had they not been lifted.
SELECT barrier_id, barrier_source, barrier_subtype, attributes::text, watershed_group_code,
    blue_line_key, downstream_route_measure, wscode_ltree::text, localcode_ltree::text
FROM {schema}.barriers
WHERE watershed_group_code = ANY (%(wsgs)s) AND attributes -> 'lifted' ? %(model)s
