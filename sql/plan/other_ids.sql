-- The other ids by which a structure is known, among those typed: the number of the modelled crossing or
-- of the crew's crossing that it is, short or long; or for a user's own point, its id in another letter case.
SELECT other.id, aggregated_crossings_id
FROM {schema}.crossings,
    unnest(ARRAY[
        modelled_crossing_id, modelled_crossing_id::int8 + %(modelled_ids_from)s,
        user_crossing_misc_id, user_crossing_misc_id + %(user_ids_from)s
    ]::text[]) AS other (id)
WHERE other.id = ANY (%(numbers)s::text[]) AND cardinality(%(numbers)s::text[]) > 0
UNION
SELECT lower(barrier_id COLLATE "default"), barrier_id
FROM {schema}.barriers
WHERE cardinality(%(names)s::text[]) > 0
    AND barrier_source <> ALL (%(built_sources)s) AND lower(barrier_id COLLATE "default") = ANY (%(names)s::text[])
ORDER BY 1, 2
