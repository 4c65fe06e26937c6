-- A file that is loaded whole supersedes what was loaded of it group by group.
WITH superseded AS (
    DELETE FROM fishway.downloads
    WHERE table_name = %(table)s AND watershed_group_code <> '' AND '' = ANY (%(parts)s::text[])
)
INSERT INTO fishway.downloads (table_name, watershed_group_code, url, version, sha256, size_bytes, row_count)
SELECT %(table)s, unnest(%(parts)s::text[]), %(url)s, %(version)s, %(sha256)s, %(size_bytes)s, %(row_count)s
ON CONFLICT (table_name, watershed_group_code) DO UPDATE
SET (url, version, sha256, size_bytes, row_count, loaded_at)
    = (excluded.url, excluded.version, excluded.sha256, excluded.size_bytes, excluded.row_count, now());
