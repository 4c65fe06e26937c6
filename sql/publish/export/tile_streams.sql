-- One group's segments, in order up each line. The key tells apart two streams of one name.
SELECT
    segmented_stream_id,
    watershed_group_code,
    nullif(gnis_name, ''),
    CASE WHEN gnis_name <> '' THEN coalesce(watershed_key, blue_line_key) END,
    stream_order,
    nullif(split_part(barriers_anthropogenic_dnstr, ';', 1), ''),
    {columns},
    ST_AsBinary(ST_Force2D(geom), 'NDR')
FROM {schema}.streams_vw
WHERE watershed_group_code = {wsg}
ORDER BY blue_line_key, downstream_route_measure, segmented_stream_id COLLATE "C"
