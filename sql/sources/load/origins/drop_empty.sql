-- A file with no rows stays listed, since it was loaded and may yet change.
DELETE FROM fishway.origins o
WHERE table_name = %s AND kind <> 'file'
    AND NOT EXISTS (SELECT FROM fishway.origin_keys k WHERE k.origin_id = o.origin_id)
