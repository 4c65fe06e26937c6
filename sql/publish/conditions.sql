-- The status that each crossing of the model would have if the model were run now.
-- A crossing whose source record has gone keeps the status that the model gave it.
WITH pscis_records AS (
    SELECT 1 AS preference, stream_crossing_id, current_pscis_status, current_barrier_result_code
    FROM {pscis_remediation_svw} AS remediation
    UNION ALL
    SELECT 2, stream_crossing_id, current_pscis_status, current_barrier_result_code
    FROM {pscis_design_proposal_svw} AS design
    UNION ALL
    SELECT 3, stream_crossing_id, current_pscis_status, current_barrier_result_code
    FROM {pscis_habitat_confirmation_svw} AS confirmation
    UNION ALL
    SELECT 4, stream_crossing_id, current_pscis_status, current_barrier_result_code
    FROM {pscis_assessment_svw} AS assessment
),

pscis AS (
    SELECT DISTINCT ON (stream_crossing_id)
        stream_crossing_id,
        coalesce(fix.user_barrier_status, record.current_barrier_result_code) AS barrier_status,
        CASE
            WHEN record.current_pscis_status IN ('REMEDIATED', 'DESIGN') THEN record.current_pscis_status
            WHEN bool_or(record.preference = 3) OVER (PARTITION BY stream_crossing_id) THEN 'HABITAT CONFIRMATION'
            ELSE record.current_pscis_status
        END AS pscis_status
    FROM pscis_records AS record
    LEFT JOIN {user_pscis_barrier_status} AS fix USING (stream_crossing_id)
    ORDER BY stream_crossing_id, record.preference
),

present AS (
    SELECT
        crossing.aggregated_crossings_id::text AS id,
        CASE
            WHEN pscis.stream_crossing_id IS NOT NULL THEN pscis.barrier_status
            WHEN dam.cabd_id IS NOT NULL THEN
                (ARRAY['BARRIER', 'POTENTIAL', 'PASSABLE', 'UNKNOWN', 'PASSABLE', 'PASSABLE'])[dam.passability_status_code]
            WHEN misc.user_crossing_misc_id IS NOT NULL THEN misc.barrier_status
            -- Any fix says that the crossing is open-bottomed, or that it is not there.
            WHEN fix.structure <> '' OR modelled.modelled_crossing_type = 'OBS' THEN 'PASSABLE'
            WHEN modelled.modelled_crossing_id IS NOT NULL THEN 'POTENTIAL'
            ELSE crossing.barrier_status
        END AS barrier_status,
        coalesce(pscis.pscis_status, crossing.pscis_status) AS pscis_status,
        pscis.stream_crossing_id IS NULL AND fix.structure NOT IN ('', 'OBS') AS removed,
        modelled.modelled_crossing_id IS NOT NULL AND fix.modelled_crossing_id IS NULL
            AND pscis.stream_crossing_id IS NULL AS unreviewed,
        crossing.barrier_status AS modelled_status
    FROM {crossings} AS crossing
    LEFT JOIN {modelled_stream_crossings} AS modelled
        ON modelled.modelled_crossing_id = crossing.modelled_crossing_id AND crossing.stream_crossing_id IS NULL
    LEFT JOIN {user_modelled_crossing_fixes} AS fix ON fix.modelled_crossing_id = modelled.modelled_crossing_id
    -- An assessment that has been matched by hand to a modelled crossing since the model ran.
    LEFT JOIN {pscis_modelledcrossings_streams_xref} AS xref
        ON xref.modelled_crossing_id = modelled.modelled_crossing_id
    LEFT JOIN pscis ON pscis.stream_crossing_id = coalesce(crossing.stream_crossing_id, xref.stream_crossing_id)
    LEFT JOIN {dams} AS dam ON dam.cabd_id::text = crossing.dam_id::text
    LEFT JOIN {user_crossings_misc} AS misc ON misc.user_crossing_misc_id = crossing.user_crossing_misc_id
)

SELECT id, barrier_status, pscis_status, removed
FROM present
WHERE NOT unreviewed OR barrier_status IS DISTINCT FROM modelled_status
UNION ALL
-- A crossing that a fix has deleted is gone from the model, but may still be in the release being served.
SELECT (fix.modelled_crossing_id + 1000000000)::text, 'PASSABLE', NULL, true
FROM {user_modelled_crossing_fixes} AS fix
JOIN {modelled_stream_crossings} AS modelled USING (modelled_crossing_id)
WHERE fix.structure NOT IN ('', 'OBS')
    AND modelled.watershed_group_code IN (SELECT watershed_group_code FROM {crossings})
    AND NOT EXISTS (SELECT FROM {crossings} AS kept WHERE kept.modelled_crossing_id = fix.modelled_crossing_id)
-- Where two assessments are matched to one crossing the last row counts, and BARRIER sorts last.
ORDER BY 1, 2 DESC, 3
