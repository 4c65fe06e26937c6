-- Every segment, at the greatest zoom. `barrier_below` is the nearest structure that blocks it.
SELECT
    segmented_stream_id AS id,
    {max_zoom} AS min_zoom,
    {max_zoom} AS max_zoom,
    jsonb_strip_nulls(jsonb_build_object(
        'id', segmented_stream_id,
        'gnis_name', gnis_name,
        'stream_order', stream_order,
        'barrier_below', nullif(split_part(barriers_anthropogenic_dnstr, ';', 1), ''),
        {codes}
    )) AS attributes,
    ST_Transform(ST_Force2D(geom), 3857) AS geom,
    blue_line_key,
    watershed_group_code
FROM {schema}.streams_vw
WHERE watershed_group_code = ANY({groups})
