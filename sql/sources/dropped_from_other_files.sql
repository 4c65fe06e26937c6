-- A row that this file supplied before is in `dropped` without a group as well.
SELECT count(*), array_agg(DISTINCT code)
FROM (
    SELECT min(watershed_group_code) AS code FROM dropped
    GROUP BY place
    HAVING count(watershed_group_code) = count(*)
) rows
