SELECT DISTINCT ON (observation_key) observation_key, species_code, observation_date, watershed_group_code
FROM {observations} o
WHERE observation_key = ANY (%s)
ORDER BY observation_key
