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

fixes AS (
    SELECT modelled_crossing_id, upper(trim(structure)) AS structure,
        upper(trim(structure)) <> ALL (%(structures_kept)s) AS removes
    FROM {user_modelled_crossing_fixes} AS fix
    WHERE trim(structure) <> ''
),

dams AS (
    SELECT
        dam.cabd_id,
        %(cabd_passability)s ->> coalesce(fix.passability_status_code, dam.passability_status_code)::text
            AS barrier_status,
        dam.cabd_id IN (SELECT cabd_id FROM {cabd_exclusions} AS exclusion) AS excluded
    FROM {dams} AS dam
    LEFT JOIN {cabd_passability_status_updates} AS fix ON fix.cabd_id = dam.cabd_id AND %(dams_take_fixes)s
),

present AS (
    SELECT
        crossing.aggregated_crossings_id AS id,
        CASE
            WHEN pscis.stream_crossing_id IS NOT NULL THEN pscis.barrier_status
            WHEN dam.cabd_id IS NOT NULL THEN dam.barrier_status
            WHEN misc.user_crossing_misc_id IS NOT NULL THEN misc.barrier_status
            WHEN coalesce(fix.structure, modelled.modelled_crossing_type) = 'OBS' THEN 'PASSABLE'
            WHEN modelled.modelled_crossing_id IS NOT NULL THEN 'POTENTIAL'
            ELSE crossing.barrier_status
        END AS barrier_status,
        coalesce(pscis.pscis_status, crossing.pscis_status) AS pscis_status,
        pscis.stream_crossing_id IS NULL AND coalesce(fix.removes, dam.excluded, false) AS removed,
        modelled.modelled_crossing_id IS NOT NULL AND fix.modelled_crossing_id IS NULL
            AND pscis.stream_crossing_id IS NULL AS unreviewed,
        crossing.barrier_status AS modelled_status
    FROM {crossings} AS crossing
    LEFT JOIN {modelled_stream_crossings} AS modelled
        ON modelled.modelled_crossing_id = crossing.modelled_crossing_id AND crossing.stream_crossing_id IS NULL
    LEFT JOIN fixes AS fix ON fix.modelled_crossing_id = modelled.modelled_crossing_id
    -- An assessment that has been matched by hand to a modelled crossing since the model ran.
    LEFT JOIN {pscis_modelledcrossings_streams_xref} AS xref
        ON xref.modelled_crossing_id = modelled.modelled_crossing_id
    LEFT JOIN pscis ON pscis.stream_crossing_id = coalesce(crossing.stream_crossing_id, xref.stream_crossing_id)
    LEFT JOIN dams AS dam ON dam.cabd_id = crossing.dam_id
    LEFT JOIN {user_crossings_misc} AS misc ON misc.user_crossing_misc_id = crossing.user_crossing_misc_id
)

SELECT id, CASE WHEN removed THEN 'PASSABLE' ELSE barrier_status END, pscis_status, removed
FROM present
WHERE NOT unreviewed OR barrier_status IS DISTINCT FROM modelled_status
-- What a fix has deleted is gone from the model once that has run, but may still be in the served release.
UNION
SELECT cabd_id, 'PASSABLE', NULL, true FROM dams WHERE excluded
UNION
SELECT (fix.modelled_crossing_id + 1000000000)::text, 'PASSABLE', NULL, true
FROM fixes AS fix
JOIN {modelled_stream_crossings} AS modelled USING (modelled_crossing_id)
WHERE fix.removes
    AND modelled.watershed_group_code IN (SELECT watershed_group_code FROM {crossings})
    AND NOT EXISTS (SELECT FROM {crossings} AS kept WHERE kept.modelled_crossing_id = fix.modelled_crossing_id)
-- Where two assessments are matched to one crossing the last row counts, and BARRIER sorts last.
ORDER BY 1, 2 DESC, 3
