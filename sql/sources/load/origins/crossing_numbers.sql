SELECT origin_id, key, coalesce(own_number, key), (cells ->> 'blue_line_key')::int,
    (cells ->> 'downstream_route_measure')::float8
FROM fishway.origin_rows JOIN fishway.origins USING (origin_id)
WHERE table_name = %s
ORDER BY load_order DESC, key
