-- The groups of the barriers that lie below the exported crossings.
SELECT DISTINCT watershed_group_code
FROM {schema}.crossings
WHERE aggregated_crossings_id IN (
    SELECT unnest(string_to_array(barriers_anthropogenic_dnstr, ';'))
    FROM {schema}.crossings_context
    WHERE watershed_group_code = ANY({groups})
)
