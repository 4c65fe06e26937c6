-- The dams, listed barriers and users' own structures whose ids are these, in any letter case.
SELECT lower(aggregated_crossings_id COLLATE "default"), aggregated_crossings_id
FROM {schema}.crossings
WHERE lower(aggregated_crossings_id COLLATE "default") = ANY (%(names)s::text[])
UNION
SELECT lower(barrier_id COLLATE "default"), barrier_id
FROM {schema}.barriers
WHERE barrier_source <> ALL (%(built_sources)s) AND lower(barrier_id COLLATE "default") = ANY (%(names)s::text[])
ORDER BY 1, 2
