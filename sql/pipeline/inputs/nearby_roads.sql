-- Roads and railways around every place where a PSCIS record could land.
{pscis_near},
searches AS (
    SELECT wsg, ST_Expand(geom, %(pscis_snap_m)s + %(road_reach_m)s) AS box FROM near
    UNION ALL
    SELECT near.wsg, ST_Expand(ST_ClosestPoint(named.geom, near.geom), %(road_reach_m)s + 2)
    FROM near JOIN named USING (stream_crossing_id)
),
found AS (
    SELECT wsg, 'road' AS kind, transport_line_id::bigint AS road_id FROM searches JOIN {transport_line} r ON r.geom && box
    UNION
    SELECT wsg, 'tenure', objectid::bigint FROM searches JOIN {ften_road_section_lines_svw} r ON r.geom && box
    WHERE r.life_cycle_status_code <> 'PENDING'
    UNION
    SELECT wsg, 'rail', railway_track_id::bigint FROM searches JOIN {gba_railway_tracks_sp} r ON r.geom && box
)
SELECT
    found.wsg, found.kind, found.road_id, {label_columns},
    ST_AsEWKB(ST_Force2D(coalesce(road.geom, tenure.geom, rail.geom)), 'NDR') AS geom
FROM found
-- OFFSET 0 keeps these as index lookups, which the planner would trade for reading every road.
LEFT JOIN LATERAL (
    SELECT * FROM ({road_labels}) r WHERE kind = 'road' AND transport_line_id = road_id OFFSET 0
) road ON true
LEFT JOIN LATERAL (
    SELECT * FROM {ften_road_section_lines_svw} r WHERE kind = 'tenure' AND objectid = road_id OFFSET 0
) tenure ON true
LEFT JOIN LATERAL (
    SELECT * FROM {gba_railway_tracks_sp} r WHERE kind = 'rail' AND railway_track_id = road_id OFFSET 0
) rail ON true
