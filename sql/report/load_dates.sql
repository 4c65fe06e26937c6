-- When each source table was last loaded. The paths that it came from are private.
SELECT table_name, max(loaded_at)
FROM fishway.origins
WHERE kind NOT IN ('implied', 'derived')
GROUP BY 1
