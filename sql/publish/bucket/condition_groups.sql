SELECT watershed_group_code
FROM {schema}.wsg_state
WHERE stage = 'barriers' AND (
    inputs ?| ARRAY['crew_visits', 'crossing_rulings']
    OR watershed_group_code IN (SELECT wsg FROM ({crew_visits}) v UNION SELECT wsg FROM ({crossing_rulings}) r)
)
ORDER BY 1
