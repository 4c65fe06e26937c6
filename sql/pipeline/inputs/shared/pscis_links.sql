-- A link may give the id as the results print it, with 1,000,000,000 added.
SELECT
    stream_crossing_id,
    CASE WHEN %(long_ids_match)s THEN mod(modelled_crossing_id, 1000000000) ELSE coalesce(long_id, modelled_crossing_id) END
        AS modelled_crossing_id,
    linear_feature_id
FROM {pscis_modelledcrossings_streams_xref} x
