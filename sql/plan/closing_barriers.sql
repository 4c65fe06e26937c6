-- The natural barriers at these places that stop a species.
SELECT barrier_id, barrier_source, barrier_subtype, attributes::text, watershed_group_code,
    blue_line_key, downstream_route_measure
FROM {schema}.barriers
JOIN unnest(%(lines)s::int8[], %(measures)s::float8[]) AS p (blue_line_key, downstream_route_measure)
    USING (blue_line_key, downstream_route_measure)
WHERE %(species)s = ANY (blocks_species) AND (barrier_source = ANY (%(sources)s) OR attributes ->> 'effect' = 'closes')
ORDER BY barrier_id
