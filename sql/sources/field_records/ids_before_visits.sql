-- The ids of a schema that an earlier release wrote, as crossing_ids_vw would give them.
(
    SELECT other_id, aggregated_crossings_id, watershed_group_code, id_kind, preference
    FROM {schema}.crossings, LATERAL (
        VALUES
            (aggregated_crossings_id, 'current', 1),
            ((modelled_crossing_id + 1000000000::bigint)::text, 'earlier', 3),
            (modelled_crossing_id::text, 'modelled', 4),
            (user_crossing_misc_id::text, 'user', 4)
    ) AS id (other_id, id_kind, preference)
    WHERE other_id IS NOT NULL
)
