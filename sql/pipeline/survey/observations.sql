-- To a place in another group, observations that join the same stream differ only in how far up it they join.
-- So the highest few of each species and age are upstream of it whenever that many of them all are.
INSERT INTO {schema}.leading_observations
WITH meeting AS (
    SELECT watershed_group_code, array_agg(wscode::ltree ORDER BY length(wscode) DESC) AS codes
    FROM {schema}.wsg_meeting_codes
    WHERE watershed_group_code IN (SELECT watershed_group_code FROM {schema}.wsg_drainage)
        AND watershed_group_code = ANY (%(wsgs)s)
    GROUP BY 1
),
shared AS (SELECT DISTINCT blue_line_key FROM {schema}.wsg_drainage),
kinds AS (
    SELECT
        o.*, shared.blue_line_key AS line,
        concat_ws(
            ' ', watershed_group_code, species_code, joins, joins = wscode_ltree, shared.blue_line_key,
            (SELECT count(*) FROM unnest(%(dates)s::text[]) AS cutoff WHERE observation_date > cutoff)
        ) COLLATE "C" AS kind,
        CASE WHEN joins = wscode_ltree THEN localcode_ltree ELSE wscode_ltree END COLLATE "C" AS height
    FROM ({usable_observations}) o
    JOIN meeting USING (watershed_group_code)
    LEFT JOIN shared USING (blue_line_key)
    CROSS JOIN LATERAL (SELECT (codes ?@> wscode_ltree::ltree)::text AS joins OFFSET 0) j
    WHERE joins IS NOT NULL AND watershed_group_code = ANY (%(wsgs)s)
),
ranked AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY kind ORDER BY height DESC NULLS LAST, observation_key COLLATE "C") AS by_code,
        row_number() OVER (
            PARTITION BY kind ORDER BY downstream_route_measure DESC, observation_key COLLATE "C"
        ) AS by_measure
    FROM kinds
)
SELECT
    observation_key, species_code, observation_date, blue_line_key, downstream_route_measure, wscode_ltree,
    localcode_ltree, watershed_group_code
FROM ranked
WHERE by_code <= %(count)s OR by_measure <= %(count)s AND line IS NOT NULL
