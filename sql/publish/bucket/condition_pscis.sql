-- Each PSCIS crossing's record that is furthest along towards being fixed, and its fix.
SELECT DISTINCT ON (stream_crossing_id)
    stream_crossing_id, current_pscis_status, current_barrier_result_code, f.user_barrier_status,
    stream_crossing_id IN (SELECT stream_crossing_id FROM {pscis_habitat_confirmation_svw} c) AS is_confirmed
FROM ({pscis_tables}) records
LEFT JOIN {user_pscis_barrier_status} f USING (stream_crossing_id)
ORDER BY
    stream_crossing_id, ST_IsEmpty(records.geom), preference, current_pscis_status, current_barrier_result_code
