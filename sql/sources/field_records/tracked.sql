SELECT
    t.aggregated_crossings_id AS barrier_id, c.crossing_id, c.watershed_group_code, t.tracking_status AS status,
    t.exclusion_reason, t.cost, t.stream_name, t.road_name, t.structure_type, t.partial_passability, t.habitat_quality,
    t.next_steps, t.rehabilitation_type, t.rehabilitated_date, t.reason, t.notes
FROM bcfishpass.user_tracked_structures t
LEFT JOIN ({tracked_crossings}) c USING (aggregated_crossings_id, tracking_status)
ORDER BY array_position(%s::text[], t.tracking_status), t.aggregated_crossings_id
