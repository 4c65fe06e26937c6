-- Fills wsg_lines and wsg_network for groups whose rows there were deleted, and returns their outlines.
WITH {summary},
shared_lines AS MATERIALIZED (
    SELECT blue_line_key FROM summary GROUP BY 1 HAVING min(wsg) <> max(wsg)
    UNION
    SELECT blue_line_key FROM {schema}.wsg_lines WHERE blue_line_key = ANY (ARRAY(SELECT blue_line_key FROM summary))
),
shared_keys AS MATERIALIZED (
    SELECT waterbody_key FROM {fwa_stream_networks_sp} s
    WHERE waterbody_key = ANY (ARRAY(SELECT waterbody_key FROM waterbodies))
    GROUP BY 1 HAVING min(watershed_group_code) <> max(watershed_group_code)
),
meeting_codes AS MATERIALIZED (
    SELECT watershed_group_code COLLATE "C" AS wsg, wscode FROM {schema}.wsg_meeting_codes
    WHERE watershed_group_code = ANY (%(wsgs)s)
),
{fills}
SELECT * FROM outlines
