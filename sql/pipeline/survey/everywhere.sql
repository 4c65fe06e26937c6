-- Fills the survey's tables, and returns the lines where groups can meet.
-- Groups meet on the codes that they share, and on those that begin a root code.
WITH {summary},
shared_lines AS MATERIALIZED (SELECT blue_line_key FROM summary GROUP BY 1 HAVING min(wsg) <> max(wsg)),
shared_keys AS MATERIALIZED (SELECT waterbody_key FROM waterbodies GROUP BY 1 HAVING count(*) > 1),
shared_codes AS MATERIALIZED (SELECT wscode FROM lines GROUP BY 1 HAVING min(wsg) <> max(wsg)),
ways_down AS MATERIALIZED (
    SELECT DISTINCT wsg, subpath(wscode::ltree, 0, depth::int)::text COLLATE "C" AS wscode
    FROM roots, unnest(string_to_array(wscode, '.')) WITH ORDINALITY AS labels (label, depth)
    WHERE depth < nlevel(wscode::ltree)
),
meeting_lines AS MATERIALIZED (
    -- Through an array, which the planner takes to be short, as this is.
    SELECT * FROM lines
    WHERE wscode IN (SELECT unnest(ARRAY(SELECT wscode FROM shared_codes UNION SELECT wscode FROM ways_down)))
),
meeting_codes AS MATERIALIZED (SELECT wsg, wscode FROM meeting_lines UNION SELECT * FROM ways_down),
{fills},
fill_meeting_codes AS (INSERT INTO {schema}.wsg_meeting_codes SELECT * FROM meeting_codes),
fill_waterbodies AS (INSERT INTO {schema}.shared_waterbodies SELECT * FROM shared_keys),
fill_outlines AS (INSERT INTO {schema}.wsg_survey (watershed_group_code, outline) SELECT * FROM outlines)
-- Water may enter a group on these lines, and leave it on them too.
SELECT blue_line_key, true AS may_receive FROM shared_lines
UNION SELECT blue_line_key, true FROM meeting_lines
-- On these it may only leave. Of the tributaries of a shared stream, the highest stands for the rest.
UNION SELECT blue_line_key, false FROM lines WHERE is_malformed
UNION SELECT blue_line_key, false FROM lines JOIN roots USING (wsg, wscode)
UNION (
    SELECT DISTINCT ON (wsg, parent) blue_line_key, false FROM lines
    WHERE parent IN (SELECT * FROM shared_codes) ORDER BY wsg, parent, wscode DESC, blue_line_key
)
