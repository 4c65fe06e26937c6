SELECT u.origin, u.sheet, u.line, u.row_key, u.species_code, NULL AS wsg, 'row for ' || u.species_code AS subject,
    CASE
        WHEN NOT %(uses_source_thresholds)s THEN 'thresholds_not_read'
        WHEN lower(u.species_code) <> ALL (%(habitat_species)s) THEN 'thresholds_without_rules'
    END AS fate
FROM ({own}) u
