-- The crossing that each tracked structure is, by its Barrier Id or else its Modelled Crossing Id. A short number
-- there is always a PSCIS id.
SELECT DISTINCT ON (t.aggregated_crossings_id, t.tracking_status)
    t.aggregated_crossings_id, t.tracking_status, i.aggregated_crossings_id AS crossing_id, i.watershed_group_code
FROM bcfishpass.user_tracked_structures t
CROSS JOIN LATERAL (
    VALUES (1, t.aggregated_crossings_id), (2, (t.modelled_crossing_id + 1000000000::bigint)::text)
) AS listed (choice, id)
JOIN {ids} i
    ON i.other_id = listed.id AND (i.preference <= 3 OR (i.id_kind = 'reference' AND length(i.other_id) > 6))
ORDER BY t.aggregated_crossings_id, t.tracking_status, choice, i.preference, i.aggregated_crossings_id
