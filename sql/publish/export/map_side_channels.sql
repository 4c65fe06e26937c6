-- The crossings on side channels, whose codes do not tell what lies above them.
SELECT aggregated_crossings_id FROM {schema}.crossings WHERE blue_line_key <> watershed_key
