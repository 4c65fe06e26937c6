SELECT DISTINCT jsonb_object_keys(attributes) FROM fishway.imported_reaches ORDER BY 1
