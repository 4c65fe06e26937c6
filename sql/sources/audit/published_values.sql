SELECT cells ->> %(column)s AS value
FROM fishway.fix_rows(%(table)s)
WHERE in_force AND cells ->> %(column)s IS NOT NULL
GROUP BY 1
HAVING bool_and(origin_kind = 'published');
