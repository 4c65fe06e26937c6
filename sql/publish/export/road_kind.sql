-- How a line of the Digital Road Atlas is drawn. A ferry route is no road, so it looks like a trail.
coalesce((
    SELECT min(CASE
        WHEN description ~* 'highway|freeway' THEN 'highway'
        WHEN description ~* 'arterial|collector|ramp' THEN 'main'
        WHEN description ~* 'trail|ferry|water|pedestrian|proposed|planned' THEN 'trail'
        WHEN description ~* 'resource|recreation|unclassified' THEN 'resource'
    END)
    FROM whse_basemapping.transport_line_type_code AS code
    WHERE code.transport_line_type_code = feature.transport_line_type_code
), 'local')
