-- What the map says of each crossing: those of the groups, and the barriers below them in any group.
WITH wanted AS (
    SELECT DISTINCT unnest(string_to_array(barriers_anthropogenic_dnstr, ';') || aggregated_crossings_id) AS id
    FROM {schema}.crossings_vw
    WHERE watershed_group_code = ANY({groups})
    UNION
    SELECT unnest({also}::text[])
),
-- The habitat between each barrier and the next ones above it, for any species. A code has a second part
-- only where the fish can reach.
opened AS (
    SELECT
        split_part(barriers_anthropogenic_dnstr, ';', 1) AS id,
        ST_Extent(ST_Transform(ST_Envelope(geom), 4326)) AS box
    FROM {schema}.streams_vw
    WHERE watershed_group_code = ANY({groups})
        AND barriers_anthropogenic_dnstr <> ''
        AND concat({codes}) ~ '(SPAWN|REAR);'
    GROUP BY 1
)
SELECT
    c.aggregated_crossings_id,
    ARRAY[ST_X(point), ST_Y(point)],
    CASE WHEN box IS NOT NULL THEN ARRAY[ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)] END,
    jsonb_strip_nulls(jsonb_build_object(
        'group', c.watershed_group_code,
        'source', c.crossing_source,
        'status', c.barrier_status,
        'pscis_status', c.pscis_status,
        'feature', c.crossing_feature_type,
        'structure', c.crossing_subtype_code,
        'stream', coalesce(c.gnis_stream_name, c.pscis_stream_name),
        'name', coalesce(c.dam_name, c.pscis_road_name, c.transport_line_structured_name_1, c.rail_track_name),
        'assessed', c.pscis_assessment_date,
        'comment', c.pscis_assessment_comment,
        'below', string_to_array(nullif(c.barriers_anthropogenic_dnstr, ''), ';'),
        'lacks_groups', string_to_array(nullif(c.totals_missing_groups, ''), ';')
    )),
    ARRAY[{access}]::int[]
FROM {schema}.crossings_vw AS c
JOIN wanted ON wanted.id = c.aggregated_crossings_id
LEFT JOIN opened ON opened.id = c.aggregated_crossings_id,
    ST_Transform(c.geom, 4326) AS point
ORDER BY c.aggregated_crossings_id COLLATE "C"
