-- A fix may give the id as the results print it, with 1,000,000,000 added.
SELECT mod(modelled_crossing_id, 1000000000) AS modelled_crossing_id, upper(trim(structure)) AS structure
FROM {user_modelled_crossing_fixes} f
WHERE trim(structure) <> '' AND (%(long_ids_match)s OR coalesce(long_id, modelled_crossing_id) < 1000000000)
