-- The PSCIS record u.stream_crossing_id, the crossing that the model made of it, and the group that it is in.
LEFT JOIN LATERAL (
    SELECT stream_crossing_id, ST_GeometryN(geom, 1) AS geom FROM (
        SELECT 1 AS preference, stream_crossing_id, geom FROM {pscis_remediation_svw} r
        UNION ALL SELECT 2, stream_crossing_id, geom FROM {pscis_design_proposal_svw} r
        UNION ALL SELECT 3, stream_crossing_id, geom FROM {pscis_habitat_confirmation_svw} r
        UNION ALL SELECT 4, stream_crossing_id, geom FROM {pscis_assessment_svw} r
    ) r
    WHERE r.stream_crossing_id = u.stream_crossing_id ORDER BY preference LIMIT 1
) p ON true
LEFT JOIN {schema}.crossings c ON c.aggregated_crossings_id = u.stream_crossing_id::text
LEFT JOIN LATERAL (SELECT * FROM ({nearest_stream}) s WHERE c.geom IS NULL) nearest ON true
