-- What a person choosing among crossings wants to know of each.
SELECT aggregated_crossings_id AS id, watershed_group_code, coalesce(gnis_stream_name, pscis_stream_name) AS stream_name,
    coalesce(dam_name, pscis_road_name, transport_line_structured_name_1, rail_track_name, ften_map_label)
        AS structure_name,
    crossing_source, crossing_feature_type, coalesce(barrier_status, 'UNKNOWN') AS barrier_status,
    totals_missing_groups,
    blue_line_key, watershed_key, downstream_route_measure,
    wscode::text AS wscode_ltree, localcode::text AS localcode_ltree,
    round(ST_X(ST_Transform(ST_Force2D(geom), 4326))::numeric, 6)::float8 AS longitude,
    round(ST_Y(ST_Transform(ST_Force2D(geom), 4326))::numeric, 6)::float8 AS latitude
FROM {schema}.crossings_vw
WHERE aggregated_crossings_id = ANY (%(ids)b::text[])
UNION ALL
-- Structures of a user's own label the streams as crossings do, but are only in `barriers`.
SELECT barrier_id, watershed_group_code, NULL, attributes ->> 'name',
    barrier_source, coalesce(barrier_subtype, barrier_source),
    CASE WHEN blocks_species = '{{}}' THEN 'PASSABLE' WHEN passability = 'POTENTIAL' THEN passability ELSE 'BARRIER' END,
    NULL,
    blue_line_key, coalesce(watershed_key, blue_line_key), downstream_route_measure,
    wscode_ltree::text, localcode_ltree::text,
    round(ST_X(ST_Transform(ST_Force2D(geom), 4326))::numeric, 6)::float8,
    round(ST_Y(ST_Transform(ST_Force2D(geom), 4326))::numeric, 6)::float8
FROM {schema}.barriers
WHERE barrier_id = ANY (%(ids)b::text[]) AND barrier_source <> ALL (%(built_sources)s::text[])
    AND coalesce(attributes ->> 'effect' = 'labels', barrier_source <> ALL (%(closing_sources)s::text[]))
