-- What each group holds. A root code is one whose parent stream is not in the group.
summary AS MATERIALIZED (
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
            AND {is_wanted}
        OFFSET 0  -- so that whole geometries are never sorted or spilled
    ) narrow
    GROUP BY 1, 2, 3
),
lines AS MATERIALIZED (
    SELECT wsg, blue_line_key, wscode, is_malformed, left(wscode, -strpos(reverse(wscode) || '.', '.')) AS parent
    FROM summary WHERE split_part(wscode, '.', 1) <> '999'
),
roots AS MATERIALIZED (
    SELECT DISTINCT wsg, wscode FROM lines
    WHERE NOT EXISTS (SELECT FROM lines p WHERE p.wsg = lines.wsg AND p.wscode = lines.parent)
),
waterbodies AS MATERIALIZED (SELECT DISTINCT wsg, unnest(waterbodies) AS waterbody_key FROM summary)
