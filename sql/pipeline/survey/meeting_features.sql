-- For each group, a digest of what the drainage is derived from there.
SELECT f.watershed_group_code, sum(hashtextextended(hash_record_extended(f, 0)::text, 0))::text
FROM ({features}) f
WHERE f.watershed_group_code = ANY (%(wsgs)s)
GROUP BY 1
