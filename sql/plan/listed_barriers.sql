-- What a user's list of points says of each barrier of an imported network.
SELECT barrier_id AS id, upper(kind) AS kind, passability, cost FROM fishway.imported_barriers
