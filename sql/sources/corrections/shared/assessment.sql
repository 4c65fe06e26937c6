-- The PSCIS record or the crew's visit that u.stream_crossing_id names, the crossing that the model made of it, and
-- the group that it is in.
LEFT JOIN LATERAL (
    SELECT u.stream_crossing_id, ST_GeometryN(geom, 1) AS geom, crossing_id FROM (
        SELECT preference, geom, stream_crossing_id::text AS crossing_id
        FROM ({pscis_tables}) r WHERE r.stream_crossing_id = u.stream_crossing_id
        UNION ALL
        SELECT 0, crossing.geom, aggregated_crossings_id
        FROM {schema}.crossing_visits v JOIN {schema}.crossings crossing USING (aggregated_crossings_id)
        WHERE v.visit_source = 'CREW' AND v.stream_crossing_id = u.stream_crossing_id
            AND NOT EXISTS (SELECT FROM ({pscis_tables}) r WHERE r.stream_crossing_id = u.stream_crossing_id)
        UNION ALL
        SELECT 5, crossing.geom, aggregated_crossings_id
        FROM {schema}.crossing_visits v JOIN {schema}.crossings crossing USING (aggregated_crossings_id)
        WHERE u.stream_crossing_id > 999999 AND (
            v.site_number = u.stream_crossing_id
            OR v.crew_reference IN (u.stream_crossing_id::text, (u.stream_crossing_id - 1000000000)::text)
        )
        UNION ALL
        SELECT 5, crossing.geom, aggregated_crossings_id
        FROM {schema}.crossing_visits v JOIN {schema}.crossings crossing USING (aggregated_crossings_id)
        WHERE u.stream_crossing_id > 999999 AND crossing.modelled_crossing_id = u.stream_crossing_id - 1000000000
        UNION ALL
        SELECT 6, geom, NULL FROM {user_assessments} v WHERE v.stream_crossing_id = u.stream_crossing_id
    ) r
    ORDER BY preference LIMIT 1
) p ON true
LEFT JOIN {schema}.crossings c ON c.aggregated_crossings_id = p.crossing_id
LEFT JOIN LATERAL (SELECT * FROM ({nearest_stream}) s WHERE c.geom IS NULL OFFSET 0) nearest ON true
