-- What visits found: in these groups, and then in the whole model. A repaired crossing says nothing of the
-- unvisited ones, nor does one that the model would have taken for a bridge without any visit.
SELECT place.name,
    count(aggregated_crossings_id) AS assessed,
    count(*) FILTER (WHERE barrier_status <> ALL (%(blocking)s)) AS passable
FROM (VALUES (1, 'these watershed groups'), (2, 'the whole model')) AS place (width, name)
LEFT JOIN {schema}.crossings ON (width = 2 OR watershed_group_code = ANY (%(wsgs)s))
    AND crossing_source = 'PSCIS'
    AND barrier_status IS NOT NULL
    AND pscis_status IS DISTINCT FROM 'REMEDIATED'
    AND coalesce(modelled_crossing_type_source <@ ARRAY['PSCIS', 'MANUAL FIX'], true)
GROUP BY width, place.name
ORDER BY width
