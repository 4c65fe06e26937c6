-- What each group holds. A root code is one whose parent stream is not in the group.
-- The groups are summed up one at a time, which keeps each sort small.
summary AS MATERIALIZED (
    SELECT wsg COLLATE "C", by_line.*
    FROM unnest(%(wsgs)s::text[]) AS wsg, LATERAL (
        SELECT
            blue_line_key, wscode_ltree::text COLLATE "C" AS wscode, min(downstream_route_measure) AS measure_min,
            max(upstream_route_measure) AS measure_max, bool_or(NOT localcode_ltree <@ wscode_ltree) AS is_malformed
        FROM ({sound_features}) s
        GROUP BY blue_line_key, wscode_ltree
    ) by_line
),
groups AS MATERIALIZED (
    SELECT wsg COLLATE "C", whole.*
    FROM unnest(%(wsgs)s::text[]) AS wsg, LATERAL (
        SELECT
            count(*) AS features, ST_Extent(postgis_getbbox(geom)::geometry) AS extent,
            array_agg(waterbody_key) FILTER (WHERE waterbody_key IS NOT NULL) AS waterbodies
        FROM ({sound_features}) s
    ) whole
    WHERE features > 0
),
lines AS MATERIALIZED (
    SELECT wsg, blue_line_key, wscode, is_malformed, left(wscode, -strpos(reverse(wscode) || '.', '.')) AS parent
    FROM summary WHERE split_part(wscode, '.', 1) <> '999'
),
roots AS MATERIALIZED (
    SELECT DISTINCT wsg, wscode FROM lines
    WHERE NOT EXISTS (SELECT FROM lines p WHERE p.wsg = lines.wsg AND p.wscode = lines.parent)
),
waterbodies AS MATERIALIZED (
    SELECT wsg, waterbody_key FROM groups, LATERAL (SELECT DISTINCT unnest(waterbodies) AS waterbody_key) keys
)
