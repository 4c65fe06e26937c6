-- When each source table was last loaded. The paths that it came from are private.
-- On the Atlas, what Fishway worked out itself is nobody's to credit.
SELECT table_name, max(loaded_at)
FROM fishway.origins
WHERE %(is_imported)s OR kind NOT IN ('implied', 'derived')
GROUP BY 1
