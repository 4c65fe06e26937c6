-- Each kind of feature that cannot be modelled: how many there are, and a few of their ids.
SELECT fault, count(*), (array_agg(linear_feature_id ORDER BY linear_feature_id))[1:5]
FROM (
    SELECT linear_feature_id, CASE
        WHEN geom IS NULL OR ST_IsEmpty(geom) THEN 'no geometry'
        WHEN GeometryType(geom) NOT IN ('LINESTRING', 'MULTILINESTRING', 'LINESTRINGM', 'MULTILINESTRINGM')
            THEN 'geometry that is not a line'
        WHEN ST_Zmflag(geom) < 2 OR ST_ZMax(geom) = 'NaN'
            THEN 'no elevations (Z), so gradients cannot be measured; save them again with Z'
        WHEN ST_NumGeometries(geom) > 1 THEN 'parts that do not join'
        WHEN blue_line_key IS NULL THEN 'no blue_line_key'
        WHEN watershed_key IS NULL THEN 'no watershed_key'
        WHEN watershed_group_code IS NULL THEN 'no watershed_group_code'
        WHEN downstream_route_measure IS NULL THEN 'no downstream_route_measure'
        WHEN edge_type IS NULL THEN 'no edge_type'
    END AS fault
    FROM staged
) checked
WHERE fault IS NOT NULL
GROUP BY fault
UNION ALL
-- A GIS that is asked to add Z to flat lines fills it with zeros.
SELECT 'no elevations (Z is 0 throughout), so gradients cannot be measured',
    (SELECT count(*) FROM staged), ARRAY(SELECT linear_feature_id FROM staged LIMIT 5)
WHERE EXISTS (SELECT FROM staged WHERE ST_Zmflag(geom) >= 2)
    AND NOT EXISTS (SELECT FROM staged WHERE ST_ZMax(geom) <> 0 OR ST_ZMin(geom) <> 0)
