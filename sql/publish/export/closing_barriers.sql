-- The barriers that can close a group's streams: its own, and those on its way down.
-- Of several in one place, a steep reach comes first and so gives way to a falls.
SELECT barrier_id, barrier_source, array_to_string(blocks_species, ';') AS blocks_species,
    attributes ->> 'name' AS name, blue_line_key, downstream_route_measure, ST_X(geom) AS x, ST_Y(geom) AS y
FROM {schema}.barriers
WHERE (
        watershed_group_code = %(wsg)s
        OR blue_line_key = ANY (ARRAY(
            SELECT blue_line_key FROM {schema}.wsg_drainage WHERE watershed_group_code = %(wsg)s
        ))
    )
    AND geom IS NOT NULL
    AND cardinality(blocks_species) > 0
    AND coalesce(attributes ->> 'effect' = 'closes', barrier_source = ANY (%(sources)s::text[]))
ORDER BY barrier_source <> 'GRADIENT', barrier_id COLLATE "C"
