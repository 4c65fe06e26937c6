-- The groups above have their leading observations picked as in sql/pipeline/survey/observations.sql. The same pick
-- among them all leaves those that can matter here, so that most new observations change nothing below.
WITH inflows AS (
    SELECT DISTINCT below_group_code AS wsg, watershed_group_code FROM {schema}.wsg_drainage
    WHERE below_group_code = ANY (%(wsgs)s)
),
meeting AS (
    SELECT watershed_group_code AS wsg, array_agg(wscode::ltree ORDER BY length(wscode) DESC) AS codes
    FROM {schema}.wsg_meeting_codes WHERE watershed_group_code = ANY (%(wsgs)s) GROUP BY 1
),
shared AS (
    SELECT DISTINCT below_group_code AS wsg, blue_line_key FROM {schema}.wsg_drainage
    WHERE below_group_code = ANY (%(wsgs)s)
),
kinds AS (
    SELECT
        wsg, o.*, shared.blue_line_key AS line,
        concat_ws(
            ' ', wsg, species_code, joins, joins = wscode_ltree, shared.blue_line_key,
            (SELECT count(*) FROM unnest(%(cutoff_dates)s::text[]) AS cutoff WHERE observation_date > cutoff),
            %(flagged)s::jsonb -> watershed_group_code ? lower(coalesce(%(species_aliases)s::jsonb ->> species_code, species_code))
        ) COLLATE "C" AS kind,
        CASE WHEN joins = wscode_ltree THEN localcode_ltree ELSE wscode_ltree END COLLATE "C" AS height
    FROM inflows
    JOIN {schema}.leading_observations o USING (watershed_group_code)
    LEFT JOIN meeting USING (wsg)
    LEFT JOIN shared USING (wsg, blue_line_key)
    CROSS JOIN LATERAL (SELECT (codes ?@> wscode_ltree::ltree)::text AS joins OFFSET 0) j
),
kept AS (
    SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY kind ORDER BY height DESC NULLS LAST, observation_key COLLATE "C") AS place
        FROM kinds
    ) by_code WHERE place <= %(most_counted)s
    UNION ALL
    SELECT * FROM (
        SELECT *, row_number() OVER (PARTITION BY kind ORDER BY downstream_route_measure DESC, observation_key COLLATE "C") AS place
        FROM kinds WHERE line IS NOT NULL
    ) by_measure WHERE place <= %(most_counted)s
)
SELECT DISTINCT
    wsg, watershed_group_code AS origin, observation_key, species_code, observation_date, blue_line_key,
    downstream_route_measure, wscode_ltree, localcode_ltree, watershed_group_code
FROM kept
UNION ALL
-- A group whose streams are not loaded has no known drainage, so its observations are found by their codes.
SELECT n.watershed_group_code, o.watershed_group_code, o.*
FROM {schema}.wsg_network n
JOIN ({usable_observations}) o ON n.root_codes @> o.wscode_ltree::ltree
WHERE n.watershed_group_code = ANY (%(wsgs)s) AND o.watershed_group_code = ANY (%(unloaded_groups)s)
