-- The province's records and crews' visits as points, and the streams that links name for them.
-- A visit goes by its negated visit_id, which no record has.
WITH crew AS MATERIALIZED ({crew_points}),
crew_links AS (
    SELECT DISTINCT ON (visit_id) -visit_id AS stream_crossing_id, x.modelled_crossing_id, x.linear_feature_id
    FROM crew CROSS JOIN unnest(fix_ids) WITH ORDINALITY AS fix (id, preference)
    JOIN ({pscis_links}) x ON x.stream_crossing_id = fix.id
    ORDER BY visit_id, preference
),
named AS (
    SELECT x.stream_crossing_id, x.modelled_crossing_id, s.linear_feature_id, s.watershed_group_code, s.geom
    FROM (
        SELECT * FROM ({pscis_links}) x
        UNION ALL SELECT * FROM crew_links
        UNION ALL SELECT -visit_id, referenced_crossing_id, NULL FROM crew
    ) x
    LEFT JOIN {modelled_stream_crossings} m USING (modelled_crossing_id)
    JOIN {fwa_stream_networks_sp} s ON s.linear_feature_id = ANY (ARRAY[x.linear_feature_id, m.linear_feature_id])
),
points AS (
    ({pscis_points})
    UNION ALL
    SELECT -visit_id, NULL, NULL, NULL, NULL, geom FROM crew WHERE geom IS NOT NULL
)
