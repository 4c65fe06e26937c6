SELECT linear_feature_id FROM {table} t
WHERE geom IS NOT NULL AND (
    ST_GeometryType(geom) = 'ST_LineString'
    AND abs(ST_M(ST_StartPoint(geom)) - downstream_route_measure) < 1
    AND abs(ST_M(ST_EndPoint(geom)) - upstream_route_measure) < 1
) IS NOT TRUE
