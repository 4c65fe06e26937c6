-- Apart from the crossings, so that one fix does not mean hashing them all again.
SELECT m.watershed_group_code AS wsg, modelled_crossing_id, f.structure
FROM ({modelled_fixes}) f
JOIN {modelled_stream_crossings} m USING (modelled_crossing_id)
WHERE m.watershed_group_code = ANY (%(wsgs)s)
