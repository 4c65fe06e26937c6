-- Whether an origin has rows, and none of their keys is among those that it now gives.
WITH held AS MATERIALIZED (
    SELECT key FROM fishway.claims c
    WHERE origin_id = %(origin)s
        AND key NOT IN (SELECT key FROM fishway.origin_rows WHERE origin_id = %(origin)s AND cells IS NULL)
)
SELECT count(*) > 0 AND count(g.key) = 0
FROM held LEFT JOIN given g ON g.key = held.key AND g.origin_id = %(origin)s
