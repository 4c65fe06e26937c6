-- Files and folders are numbered from 1 too, so a short id counts only where it is long enough to be no such number.
SELECT id, array_agg(DISTINCT aggregated_crossings_id)
FROM (
    SELECT lower(other_id) AS id, aggregated_crossings_id, rank() OVER (PARTITION BY lower(other_id) ORDER BY preference)
    FROM {ids} i
    WHERE id_kind NOT IN ('modelled', 'user') OR length(other_id) > 6
) claims
WHERE rank = 1
GROUP BY id
