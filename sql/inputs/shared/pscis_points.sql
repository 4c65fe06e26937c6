-- One record for each crossing: the furthest along towards being fixed.
SELECT DISTINCT ON (stream_crossing_id)
    stream_crossing_id, current_pscis_status, current_crossing_type_code, current_crossing_subtype_code,
    current_barrier_result_code, ST_GeometryN(geom, 1) AS geom
FROM (
    SELECT 1 AS preference, {pscis_columns} FROM {pscis_remediation_svw} p
    UNION ALL SELECT 2, {pscis_columns} FROM {pscis_design_proposal_svw} p
    UNION ALL SELECT 3, {pscis_columns} FROM {pscis_habitat_confirmation_svw} p
    UNION ALL SELECT 4, {pscis_columns} FROM {pscis_assessment_svw} p
) records
WHERE NOT ST_IsEmpty(geom)
ORDER BY stream_crossing_id, preference, current_pscis_status, current_barrier_result_code, geom
