SELECT DISTINCT lower(label)
FROM bcfishpass.user_assessments, unnest(ARRAY[stream_crossing_id::text, crew_reference]) label
WHERE label IS NOT NULL
