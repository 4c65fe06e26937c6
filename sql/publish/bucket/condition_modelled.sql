SELECT DISTINCT ON (modelled_crossing_id) modelled_crossing_id, m.modelled_crossing_type, f.structure
FROM {modelled_stream_crossings} m
LEFT JOIN ({modelled_fixes}) f USING (modelled_crossing_id)
WHERE m.watershed_group_code = ANY (%(wsgs)s)
ORDER BY modelled_crossing_id, f.structure COLLATE "C"
