-- The groups that changed rows lie in (is_own), and those whose searches for points could have found them.
WITH boxes AS (
    SELECT CASE WHEN ST_SRID(box) IN (0, %(srid)s) THEN box ELSE ST_Transform(box, %(srid)s) END AS box
    FROM unnest(%(box)s::text[]::geometry[]) AS box
    UNION ALL
    SELECT geom FROM {modelled_stream_crossings} m WHERE modelled_crossing_id = ANY (%(crossing)s::bigint[])
),
surroundings AS (SELECT ST_Expand(box, %(reach_m)s) AS box FROM boxes),
-- A link takes a PSCIS record, and what is around it, to the group of the stream that it names, however far.
links AS (
    SELECT stream_crossing_id, modelled_crossing_id, ARRAY[x.linear_feature_id, m.linear_feature_id]::bigint[] AS features
    FROM ({pscis_links}) x LEFT JOIN {modelled_stream_crossings} m USING (modelled_crossing_id)
),
changed_records AS (
    SELECT unnest(%(pscis)s::bigint[]) AS stream_crossing_id
    UNION
    SELECT stream_crossing_id FROM links
    WHERE modelled_crossing_id = ANY (%(crossing)s::bigint[]) OR features && %(feature)s::bigint[]
    UNION
    SELECT stream_crossing_id
    FROM surroundings, LATERAL (SELECT stream_crossing_id FROM ({pscis_tables}) p WHERE p.geom && box OFFSET 0) p
    WHERE stream_crossing_id IN (SELECT stream_crossing_id FROM links)
),
-- Likewise a crew's visit, which may lie at its own point or at any that its ids name.
visits AS (
    SELECT
        visit_id, v.stream_crossing_id, v.geom, referenced, m.linear_feature_id, m.geom AS referenced_geom,
        ARRAY[v.stream_crossing_id, site_number, typed, referenced + 1000000000]::bigint[] AS ids
    FROM {user_assessments} v
    CROSS JOIN LATERAL (SELECT CASE WHEN crew_reference ~ '^[0-9]{{1,10}}$' THEN crew_reference::bigint END AS typed) t
    CROSS JOIN LATERAL (SELECT mod(typed, 1000000000)::int AS referenced) r
    LEFT JOIN LATERAL (
        SELECT * FROM {modelled_stream_crossings} m WHERE modelled_crossing_id = referenced LIMIT 1
    ) m ON true
),
visit_points AS (
    SELECT visit_id, unnest(ARRAY[geom, referenced_geom]::geometry[]) AS geom FROM visits
    UNION ALL
    SELECT visit_id, p.geom
    FROM visits v, LATERAL (SELECT geom FROM ({pscis_tables}) p WHERE p.stream_crossing_id = v.stream_crossing_id OFFSET 0) p
),
changed_visits AS (
    SELECT visit_id, stream_crossing_id FROM visits
    WHERE ids && ARRAY(SELECT stream_crossing_id::bigint FROM changed_records WHERE stream_crossing_id IS NOT NULL)
        OR referenced = ANY (%(crossing)s::bigint[]) OR linear_feature_id = ANY (%(feature)s::bigint[])
        OR visit_id IN (SELECT visit_id FROM visit_points JOIN surroundings ON geom && box)
),
related_visits AS (
    SELECT * FROM visits
    WHERE visit_id IN (SELECT visit_id FROM changed_visits)
        OR stream_crossing_id IN (SELECT stream_crossing_id FROM changed_visits)
),
records AS (SELECT * FROM changed_records UNION SELECT unnest(ids) FROM related_visits),
-- Likewise a dam or waterfall that is put on a named line.
cabd AS (
    SELECT cabd_id::text, ST_Transform(ST_Force2D(geom), %(srid)s) AS geom, x.blue_line_key AS named_line
    FROM (SELECT cabd_id, geom FROM {dams} d UNION ALL SELECT cabd_id, geom FROM {waterfalls} w) c
    LEFT JOIN {cabd_blkey_xref} x USING (cabd_id)
    WHERE cabd_id::text = ANY (%(cabd)s::text[]) OR x.blue_line_key IS NOT NULL
),
named_lines AS (
    SELECT named_line FROM cabd
    WHERE cabd_id = ANY (%(cabd)s::text[]) OR named_line = ANY (%(line)s::bigint[])
        OR EXISTS (SELECT FROM surroundings WHERE geom && box)
),
spots AS (
    SELECT box FROM boxes
    UNION ALL SELECT p.geom FROM visit_points p JOIN related_visits USING (visit_id)
    UNION ALL SELECT geom FROM cabd WHERE cabd_id = ANY (%(cabd)s::text[])
    UNION ALL SELECT geom FROM ({pscis_tables}) p WHERE stream_crossing_id = ANY (ARRAY(SELECT * FROM records))
),
lines AS (SELECT * FROM {schema}.wsg_lines WHERE blue_line_key = ANY (%(line)s::bigint[]))
SELECT unnest(%(wsg)s::text[]) AS wsg, true AS is_own
UNION SELECT watershed_group_code, true FROM lines WHERE cardinality(%(wsg)s::text[]) = 0
UNION SELECT watershed_group_code, true FROM {fwa_stream_networks_sp} s WHERE linear_feature_id = ANY (%(feature)s::bigint[])
UNION SELECT watershed_group_code, true FROM {modelled_stream_crossings} m WHERE modelled_crossing_id = ANY (%(crossing)s::bigint[])
UNION SELECT watershed_group_code, true FROM {observations} o WHERE observation_key = ANY (%(observation)s::text[])
UNION
SELECT watershed_group_code, false FROM {schema}.wsg_network, spots WHERE box && ST_Expand(extent, %(reach_m)s)
UNION
SELECT watershed_group_code, false FROM {fwa_stream_networks_sp} s
WHERE linear_feature_id = ANY (ARRAY(
    SELECT unnest(features) FROM links JOIN records USING (stream_crossing_id)
    UNION ALL SELECT linear_feature_id FROM related_visits
    UNION ALL SELECT linear_feature_id FROM {modelled_stream_crossings} m WHERE modelled_crossing_id = ANY (%(crossing)s::bigint[])
))
UNION
SELECT watershed_group_code, false FROM {schema}.wsg_lines WHERE blue_line_key = ANY (ARRAY(SELECT * FROM named_lines))
UNION
-- A gradient is measured along a line into the next group.
SELECT other.watershed_group_code, false
FROM lines own JOIN lines other USING (blue_line_key)
WHERE own.watershed_group_code = ANY (%(wsg)s::text[])
    AND other.measure_min - %(reach_m)s <= own.measure_max AND own.measure_min <= other.measure_max + %(reach_m)s
