-- One index probe for each group, instead of a scan of the province.
WITH RECURSIVE found (code) AS (
    SELECT min(watershed_group_code::text) FROM whse_basemapping.fwa_stream_networks_sp
    UNION ALL
    SELECT (
        SELECT min(watershed_group_code::text) FROM whse_basemapping.fwa_stream_networks_sp
        WHERE watershed_group_code > code
    )
    FROM found WHERE code IS NOT NULL
)
SELECT code FROM found WHERE code IS NOT NULL
