SELECT
    t.transport_line_id, t.geom, t.structured_name_1 AS transport_line_structured_name_1,
    kind.description AS transport_line_type_description, surface.description AS transport_line_surface_description
FROM {transport_line} t
LEFT JOIN {transport_line_type_code} kind USING (transport_line_type_code)
LEFT JOIN {transport_line_surface_code} surface USING (transport_line_surface_code)
