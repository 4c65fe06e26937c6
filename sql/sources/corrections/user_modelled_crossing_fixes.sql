SELECT
    u.origin, u.sheet, u.line, u.row_key, coalesce(m.watershed_group_code, u.watershed_group_code) AS wsg,
    'modelled crossing ' || u.modelled_crossing_id AS subject,
    CASE
        WHEN m.modelled_crossing_id IS NULL THEN 'no_such_record'
        WHEN word = '' THEN 'says_nothing'
        WHEN is_long THEN 'defect'
        WHEN c.crossing_source = 'PSCIS' THEN 'replaced_by_assessment'
        WHEN c.user_crossing_misc_id IS NOT NULL THEN 'replaced_by_own_crossing'
        WHEN word IN ('NONE', 'FORD') THEN CASE WHEN c.geom IS NOT NULL THEN 'contradicted' END
        WHEN c.geom IS NULL AND word <> 'OBS' AND 'confirmed_culverts' = ANY (%(defects)s) THEN 'defect'
        WHEN word NOT IN ('CBS', 'OBS') THEN 'unknown_word'
        WHEN c.geom IS NULL THEN 'crossing_not_placed'
        WHEN c.crossing_type_code <> word THEN 'contradicted'
    END AS fate,
    'modelled crossing' AS record, 'structure' AS blank, word, 'CBS, OBS, FORD or NONE' AS words,
    CASE WHEN is_long THEN 'long_ids' ELSE 'confirmed_culverts' END AS defect,
    CASE WHEN c.crossing_source = 'PSCIS' THEN c.aggregated_crossings_id ELSE c.user_crossing_misc_id::text END AS other
FROM ({own}) u
CROSS JOIN LATERAL (
    SELECT NOT %(long_ids_match)s AND coalesce(u.typed_id, u.modelled_crossing_id) > 1000000000 AS is_long
) id
CROSS JOIN upper(trim(coalesce(u.structure, ''))) word
LEFT JOIN {modelled_stream_crossings} m ON m.modelled_crossing_id = mod(u.modelled_crossing_id, 1000000000)
LEFT JOIN {schema}.crossings c ON c.modelled_crossing_id = m.modelled_crossing_id
