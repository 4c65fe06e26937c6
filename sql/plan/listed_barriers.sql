-- What a user's list of points says of each barrier of an imported network.
SELECT barrier_id AS id, upper(kind) AS kind, passability, cost, is_natural FROM fishway.imported_barriers
