-- What the ranked table shows of a crossing besides its rank.
SELECT
    aggregated_crossings_id,
    coalesce(gnis_stream_name, pscis_stream_name),
    crossing_source,
    barrier_status,
    coalesce(barriers_anthropogenic_dnstr_count, 0)
FROM {schema}.crossings_vw
WHERE aggregated_crossings_id = ANY(%s)
