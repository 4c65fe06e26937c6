-- Only where the list is bcfishpass's: a user's own list grows with the groups that are loaded.
DELETE FROM bcfishpass.parameters_habitat_method
WHERE watershed_group_code = ANY (%s)
    AND (SELECT origin FROM fishway.source_tables WHERE table_name = %s) LIKE 'http%%';
