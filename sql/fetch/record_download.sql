INSERT INTO fishway.downloads (table_name, watershed_group_code, url, version, sha256, size_bytes, row_count)
SELECT %(table)s, unnest(%(parts)s::text[]), %(url)s, %(version)s, %(sha256)s, %(size_bytes)s, %(row_count)s
ON CONFLICT (table_name, watershed_group_code) DO UPDATE
SET (url, version, sha256, size_bytes, row_count, loaded_at)
    = (excluded.url, excluded.version, excluded.sha256, excluded.size_bytes, excluded.row_count, now());
