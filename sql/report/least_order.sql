-- The least stream order that keeps the groups' segments of that order and above to a number.
SELECT coalesce(min(stream_order) FILTER (WHERE this_and_larger <= %(most)s), max(stream_order))
FROM (
    SELECT coalesce(stream_order, 0) AS stream_order,
        sum(count(*)) OVER (ORDER BY coalesce(stream_order, 0) DESC) AS this_and_larger
    FROM {schema}.streams
    WHERE watershed_group_code = ANY (%(wsgs)s)
    GROUP BY 1
) counted
