SELECT barrier_id, name, kind, passability, cost, attributes::text, longitude, latitude
FROM fishway.imported_barriers
ORDER BY barrier_id
