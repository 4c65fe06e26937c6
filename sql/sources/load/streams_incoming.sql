-- Streams as fwapg stores them: one part, with M running from the start measure along the 2D length.
-- A line that already has such measures keeps them, and its end measure and gradient, to the last bit.
CREATE TEMP VIEW incoming AS
SELECT {columns}
FROM (
    SELECT
        s.linear_feature_id, edge_type, blue_line_key, watershed_key, watershed_group_id, watershed_group_code,
        gnis_name, stream_order, stream_magnitude, waterbody_key, feature_code, downstream_route_measure,
        fwa_watershed_code, wscode_ltree,
        CASE
            WHEN fix.linear_feature_id IS NULL THEN local_watershed_code
            WHEN fix.localcode IS NULL THEN fwa_watershed_code
            ELSE replace(fix.localcode::text, '.', '-') || repeat('-000000', 21 - nlevel(fix.localcode))
        END AS local_watershed_code,
        CASE
            WHEN fix.linear_feature_id IS NULL THEN localcode_ltree
            ELSE coalesce(fix.localcode, wscode_ltree)
        END AS localcode_ltree,
        coalesce(length_metre, length_2d) AS length_metre,
        coalesce(
            CASE WHEN is_measured THEN upstream_route_measure END, downstream_route_measure + length_2d
        ) AS upstream_route_measure,
        coalesce(
            CASE WHEN is_measured THEN gradient END,
            round(((ST_Z(ST_EndPoint(line)) - ST_Z(ST_StartPoint(line))) / nullif(length_2d, 0))::numeric, 4)::float8
        ) AS gradient,
        CASE
            WHEN is_measured THEN line
            ELSE ST_AddMeasure(line, downstream_route_measure, downstream_route_measure + length_2d)
        END AS geom
    FROM staged s
    LEFT JOIN unnest({corrected_ids}::bigint[], {corrected_codes}::text[]::ltree[]) AS fix (linear_feature_id, localcode)
        USING (linear_feature_id)
    -- OFFSET 0 has each of these computed once for a row, instead of at each use.
    CROSS JOIN LATERAL (SELECT ST_SetSRID(ST_GeometryN(s.geom, 1), {srid}) AS line OFFSET 0) part
    CROSS JOIN LATERAL (SELECT ST_Length(line) AS length_2d OFFSET 0) extent
    CROSS JOIN LATERAL (
        SELECT abs(ST_M(ST_StartPoint(line)) - downstream_route_measure) < 0.1
            AND abs(ST_M(ST_EndPoint(line)) - downstream_route_measure - length_2d) < 0.1 + length_2d / 1000
            AS is_measured
        OFFSET 0
    ) measures
) complete
