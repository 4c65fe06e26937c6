-- One record for each crossing: the furthest along towards being fixed.
SELECT DISTINCT ON (stream_crossing_id)
    stream_crossing_id, current_pscis_status, current_crossing_type_code, current_crossing_subtype_code,
    current_barrier_result_code, ST_GeometryN(geom, 1) AS geom
FROM ({pscis_tables}) records
WHERE NOT ST_IsEmpty(geom) AND stream_crossing_id IN (
    SELECT stream_crossing_id FROM ({pscis_tables}) p WHERE geom && ({search_box})
    UNION ALL SELECT stream_crossing_id FROM named WHERE watershed_group_code = ANY (%(wsgs)s)
)
ORDER BY stream_crossing_id, preference, current_pscis_status, current_barrier_result_code, geom
