-- The keys that each fix file supplied, by the notes of format 1. A key in several belongs to the latest file.
SELECT DISTINCT ON (item) {noted_key} AS key, substr(subject, length('keys of ') + 1) AS origin
FROM fishway.source_notes n
JOIN fishway.source_tables t USING (table_name)
CROSS JOIN unnest(items) AS item
WHERE table_name = {qualified} AND starts_with(subject, 'keys of ')
ORDER BY item, starts_with(subject, 'keys of ' || t.origin) DESC, age(n.xmin), strpos(subject, '://') > 0, subject
