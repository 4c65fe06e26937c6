-- The crossings on the map: those of the groups, and the barriers below them in any group.
WITH listed AS (
    SELECT barriers_anthropogenic_dnstr AS ids, ST_Extent(geom) AS box
    FROM {schema}.streams_vw
    -- A code has a second part only where the fish can reach.
    WHERE watershed_group_code = ANY({groups}) AND barriers_anthropogenic_dnstr <> ''
        AND concat({codes}) ~ '(SPAWN|REAR);'
    GROUP BY 1
),
-- The habitat between each barrier and the next ones above it, for any species.
opened AS (
    SELECT split_part(ids, ';', 1) AS id, ST_Extent(box::geometry) AS box FROM listed GROUP BY 1
),
wanted AS (
    SELECT unnest(string_to_array(barriers_anthropogenic_dnstr, ';') || aggregated_crossings_id) AS id
    FROM {schema}.crossings_vw
    WHERE watershed_group_code = ANY({groups})
    UNION
    SELECT unnest(string_to_array(ids, ';')) FROM listed
    UNION
    SELECT unnest({also}::text[])
    UNION
    SELECT barrier_id
    FROM {schema}.barriers
    WHERE watershed_group_code = ANY({groups})
        AND barrier_source <> ALL ({built_sources}::text[]) AND attributes ->> 'effect' = 'labels'
)
SELECT
    wanted.id,
    CASE WHEN box IS NOT NULL THEN ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)] END,
    c.pscis_assessment_comment,
    ARRAY[{access}]::int[]
FROM wanted
LEFT JOIN {schema}.crossings_vw AS c ON c.aggregated_crossings_id = wanted.id
LEFT JOIN opened USING (id)
WHERE c.aggregated_crossings_id IS NOT NULL OR EXISTS (SELECT FROM {schema}.barriers WHERE barrier_id = wanted.id)
ORDER BY wanted.id COLLATE "C"
