-- Streams of middling size with no fish seen on them, each with a species that has been seen in the group.
SELECT linear_feature_id, (SELECT min(species_code) FROM bcfishobs.observations WHERE watershed_group_code = %(wsg)s)
FROM whse_basemapping.fwa_stream_networks_sp
WHERE watershed_group_code = %(wsg)s AND localcode_ltree IS NOT NULL AND linear_feature_id NOT IN (
    SELECT linear_feature_id FROM bcfishobs.observations
    WHERE watershed_group_code = %(wsg)s AND linear_feature_id IS NOT NULL
)
ORDER BY abs(stream_order - 3), md5(linear_feature_id::text)
LIMIT %(count)s
