-- One pass over the streams fills the survey's tables, and returns the lines where groups can meet.
-- A root code is one whose parent stream is not in the group. Groups meet on the codes that they share, and
-- on those that begin a root code.
WITH summary AS MATERIALIZED (
    SELECT
        wsg, blue_line_key, wscode, count(*) AS features, min(downstream_route_measure) AS measure_min,
        max(upstream_route_measure) AS measure_max, bool_or(is_malformed) AS is_malformed, ST_Extent(box) AS extent,
        array_agg(waterbody_key) FILTER (WHERE waterbody_key IS NOT NULL) AS waterbodies
    FROM (
        SELECT
            watershed_group_code COLLATE "C" AS wsg, blue_line_key, wscode_ltree::text COLLATE "C" AS wscode,
            downstream_route_measure, upstream_route_measure, NOT localcode_ltree <@ wscode_ltree AS is_malformed,
            waterbody_key, postgis_getbbox(geom)::geometry AS box
        FROM {fwa_stream_networks_sp} s
        -- A broken feature should fail its own group, not the survey of them all.
        WHERE (watershed_group_code, blue_line_key, downstream_route_measure, upstream_route_measure) IS NOT NULL
        OFFSET 0  -- so that whole geometries are never sorted or spilled
    ) narrow
    GROUP BY 1, 2, 3
),
lines AS MATERIALIZED (
    SELECT wsg, blue_line_key, wscode, is_malformed, left(wscode, -strpos(reverse(wscode) || '.', '.')) AS parent
    FROM summary WHERE split_part(wscode, '.', 1) <> '999'
),
shared_lines AS MATERIALIZED (SELECT blue_line_key FROM summary GROUP BY 1 HAVING min(wsg) <> max(wsg)),
roots AS MATERIALIZED (
    SELECT DISTINCT wsg, wscode FROM lines
    WHERE NOT EXISTS (SELECT FROM lines p WHERE p.wsg = lines.wsg AND p.wscode = lines.parent)
),
shared_codes AS MATERIALIZED (SELECT wscode FROM lines GROUP BY 1 HAVING min(wsg) <> max(wsg)),
ways_down AS MATERIALIZED (
    SELECT DISTINCT wsg, subpath(wscode::ltree, 0, depth)::text COLLATE "C" AS wscode
    FROM roots, generate_series(1, nlevel(wscode::ltree) - 1) AS depth
),
meeting_lines AS MATERIALIZED (
    SELECT * FROM lines WHERE wscode IN (SELECT wscode FROM shared_codes UNION SELECT wscode FROM ways_down)
),
fill_meeting_codes AS (
    INSERT INTO {schema}.wsg_meeting_codes SELECT wsg, wscode FROM meeting_lines UNION SELECT * FROM ways_down
),
fill_lines AS (
    INSERT INTO {schema}.wsg_lines
    SELECT wsg, blue_line_key, min(measure_min), max(measure_max), blue_line_key IN (SELECT * FROM shared_lines)
    FROM summary GROUP BY 1, 2 ORDER BY 1, 2
),
fill_network AS (
    INSERT INTO {schema}.wsg_network
    SELECT wsg, features, coalesce(codes, '{{}}'), extent
    FROM (
        SELECT wsg, sum(features) AS features, ST_SetSRID(ST_Extent(extent::geometry)::geometry, %(srid)s) AS extent
        FROM summary GROUP BY 1
    ) groups
    LEFT JOIN (SELECT wsg, array_agg(wscode::ltree) AS codes FROM roots GROUP BY 1) r USING (wsg)
),
fill_waterbodies AS (
    INSERT INTO {schema}.shared_waterbodies
    SELECT key FROM summary, unnest(waterbodies) AS key GROUP BY 1 HAVING min(wsg) <> max(wsg)
)
-- Water may enter a group on these lines, and leave it on them too.
SELECT blue_line_key, true AS may_receive FROM shared_lines
UNION SELECT blue_line_key, true FROM meeting_lines
-- On these it may only leave. Of the tributaries of a shared stream, the highest stands for the rest.
UNION SELECT blue_line_key, false FROM lines WHERE is_malformed
UNION SELECT blue_line_key, false FROM lines JOIN roots USING (wsg, wscode)
UNION (
    SELECT DISTINCT ON (wsg, parent) blue_line_key, false FROM lines
    WHERE parent IN (SELECT * FROM shared_codes) ORDER BY wsg, parent, wscode DESC, blue_line_key
)
