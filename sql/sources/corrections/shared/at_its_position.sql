-- The stored barriers at row u's very position.
SELECT * FROM ({barriers}) b
WHERE b.blue_line_key = u.blue_line_key AND abs(b.downstream_route_measure - u.downstream_route_measure) < 0.001
