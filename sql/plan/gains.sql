-- For each crossing, the habitat above it: in all, and up to the next barriers. Lists run nearest first.
-- Sums are exact, so that ranks do not depend on the order of the rows.
WITH reaches AS (
    SELECT string_to_array(crossings, ';') AS crossings, barrier, km::numeric, weighted_km::numeric
    FROM unnest(%b::text[], %b::text[], %b::float8[], %b::float8[]) AS r (crossings, barrier, km, weighted_km)
),

nearest AS MATERIALIZED (
    SELECT *, coalesce(array_position(crossings, barrier), cardinality(crossings)) AS steps FROM reaches
)

SELECT id,
    coalesce(sum(km) FILTER (WHERE step <= steps), 0)::float8 AS gain_km,
    sum(km)::float8 AS upstream_km,
    coalesce(sum(weighted_km) FILTER (WHERE step <= steps), 0)::float8 AS gain,
    sum(weighted_km)::float8 AS upstream
FROM nearest, unnest(crossings) WITH ORDINALITY AS below (id, step)
GROUP BY id
