SELECT (SELECT count(*) FROM fresh), (SELECT count(*) FROM stale)
