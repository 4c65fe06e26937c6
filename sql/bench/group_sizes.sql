SELECT watershed_group_code, count(*)
FROM whse_basemapping.fwa_stream_networks_sp
GROUP BY watershed_group_code
ORDER BY count(*), watershed_group_code
