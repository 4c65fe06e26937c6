SELECT
    table_name AS "table",
    coalesce(
        array_agg(watershed_group_code ORDER BY watershed_group_code) FILTER (WHERE watershed_group_code <> ''),
        ARRAY[]::text[]
    ) AS groups,
    url,
    version,
    sha256,
    max(row_count) AS row_count
FROM fishway.downloads
GROUP BY table_name, url, version, sha256
ORDER BY table_name, url, version;
