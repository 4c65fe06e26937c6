-- The model's crossings, each with the assessment that it is, or that has been matched to it by hand since.
SELECT
    c.aggregated_crossings_id AS id, c.barrier_status, c.pscis_status, c.dam_id,
    c.crossing_source = 'MODELLED CROSSINGS' AS is_modelled,
    coalesce(c.stream_crossing_id, link.stream_crossing_id) AS stream_crossing_id,
    c.modelled_crossing_id, c.user_crossing_misc_id
FROM {schema}.crossings c
LEFT JOIN ({pscis_links}) link
    ON link.modelled_crossing_id = c.modelled_crossing_id AND c.crossing_source = 'MODELLED CROSSINGS'
