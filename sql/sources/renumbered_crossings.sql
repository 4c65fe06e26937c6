-- Stored crossings whose number another file gives to a crossing on another stream.
SELECT user_crossing_misc_id
FROM bcfishpass.user_crossings_misc t
JOIN staged s USING (user_crossing_misc_id)
WHERE s.blue_line_key <> t.blue_line_key AND user_crossing_misc_id::text <> ALL (%s::text[])
ORDER BY 1
