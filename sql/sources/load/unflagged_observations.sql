SELECT species_code, watershed_group_code, count(*)
FROM bcfishobs.observations o
JOIN bcfishpass.wsg_species_presence p USING (watershed_group_code)
WHERE o.source = 'user_observations' AND to_jsonb(p) -> lower(species_code) <> 'true'
GROUP BY 1, 2 ORDER BY 1, 2
