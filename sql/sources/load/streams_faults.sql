-- Each kind of feature that cannot be modelled: how many there are, and a few of their ids.
-- Geometry is the cost, so it is read in one pass.
WITH checked AS MATERIALIZED (
    SELECT linear_feature_id, watershed_group_code, CASE
        WHEN geom IS NULL OR ST_IsEmpty(geom) THEN 'no geometry'
        WHEN GeometryType(geom) NOT IN ('LINESTRING', 'MULTILINESTRING', 'LINESTRINGM', 'MULTILINESTRINGM')
            THEN 'geometry that is not a line'
        WHEN ST_Zmflag(geom) < 2 OR highest = 'NaN'
            THEN 'no elevations (Z), so gradients cannot be measured; save them again with Z'
        WHEN ST_NumGeometries(geom) > 1 THEN 'parts that do not join'
        -- A change of projection alters a length by far less than 2%.
        WHEN length_metre > 0 AND abs(ST_Length(geom) - length_metre) > 1 + length_metre / 50
            THEN 'a length that disagrees with their own LENGTH_METRE; is the projection mislabelled, '
                || 'or were they clipped? Save them whole, in their true projection'
        WHEN blue_line_key IS NULL THEN 'no blue_line_key'
        WHEN watershed_key IS NULL THEN 'no watershed_key'
        WHEN watershed_group_code IS NULL THEN 'no watershed_group_code'
        WHEN downstream_route_measure IS NULL THEN 'no downstream_route_measure'
        WHEN edge_type IS NULL THEN 'no edge_type'
    END AS fault,
    highest = 0 AND ST_Zmflag(geom) >= 2 AND ST_ZMin(geom) = 0 AS is_flat
    FROM (SELECT *, ST_ZMax(geom) AS highest FROM staged OFFSET 0) s
)
SELECT fault, count(*), (array_agg(linear_feature_id ORDER BY linear_feature_id))[1:5]
FROM checked
WHERE fault IS NOT NULL
GROUP BY fault
UNION ALL
-- A GIS that is asked to add Z to flat lines fills it with zeros. A neighbour's few lines may lie at sea level.
SELECT format('no elevations (Z is 0 throughout %s), so gradients cannot be measured', watershed_group_code),
    features, ARRAY(SELECT linear_feature_id FROM checked c WHERE c.watershed_group_code = g.watershed_group_code LIMIT 5)
FROM (
    SELECT watershed_group_code, count(*) AS features, sum(count(*)) OVER () AS in_all, bool_and(is_flat) AS is_flat
    FROM checked GROUP BY 1
) g
WHERE is_flat AND (features >= 20 OR 2 * features >= in_all)
