-- One document for each group, which is several times quicker to decode than one for each input.
SELECT watershed_group_code, json_agg(json_build_array(input, signal, digests))
FROM {schema}.input_digests WHERE watershed_group_code = ANY (%s) AND input = ANY (%s)
GROUP BY 1
