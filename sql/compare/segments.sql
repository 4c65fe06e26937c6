-- One group's segments. The codes travel as one text, which is several times quicker to fetch than
-- forty columns; a caller that only sums row_hash never has that text built.
SELECT blue_line_key::int8,
       downstream_route_measure::float8,
       upstream_route_measure::float8,
       concat_ws({separator}, {codes}) AS codes,
       hash_record_extended(
           ROW(blue_line_key::int8, downstream_route_measure::float8, upstream_route_measure::float8, {codes}), 0
       ) AS row_hash
FROM {relation}
WHERE watershed_group_code = %s
