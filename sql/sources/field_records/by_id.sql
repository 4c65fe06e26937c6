-- For each of these ids in lower case, the crossings that have the best claim to it.
SELECT id, array_agg(DISTINCT aggregated_crossings_id)
FROM (
    SELECT lower(other_id) AS id, aggregated_crossings_id, rank() OVER (PARTITION BY lower(other_id) ORDER BY preference)
    FROM {ids} i
    WHERE lower(other_id) = ANY (%s::text[])
) claims
WHERE rank = 1
GROUP BY id
