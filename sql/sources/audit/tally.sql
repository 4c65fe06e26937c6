-- How many rows break a rule, and a few of them.
WITH found (id) AS MATERIALIZED ({offenders})
SELECT (SELECT count(*) FROM found), ARRAY(SELECT DISTINCT id::text FROM found ORDER BY 1 LIMIT 5)
