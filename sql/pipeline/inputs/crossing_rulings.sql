-- What a restoration plan's lists say of a group's crossings, and the fixes of status that name a crew's visit or
-- a crossing's earlier id. Costs are left out, so that changing one reruns nothing.
{pscis_near},
rulings AS MATERIALIZED (
    SELECT
        aggregated_crossings_id AS named_id, modelled_crossing_id, tracking_status AS ruling,
        NULL AS barrier_status, rehabilitated_date
    FROM {user_tracked_structures} t
    WHERE tracking_status IN ('REHABILITATED', 'CONFIRMED', 'NON-ACTIONABLE')
        OR exclusion_reason IN ('PASSABLE', 'NO STRUCTURE')
    UNION ALL
    SELECT stream_crossing_id::text, NULL, 'FIX', user_barrier_status, NULL
    FROM {user_pscis_barrier_status} f
    WHERE stream_crossing_id > 999999 OR stream_crossing_id IN (SELECT stream_crossing_id FROM crew)
),
numbered AS MATERIALIZED (
    SELECT *, CASE WHEN named_id ~ '^[0-9]{{1,18}}$' THEN named_id::bigint END AS number FROM rulings
),
homes AS (
    SELECT wsg, stream_crossing_id::text AS named_id FROM near
    UNION
    SELECT wsg, unnest(fix_ids)::text FROM near JOIN crew ON visit_id = -near.stream_crossing_id
    UNION
    SELECT wsg, named_id
    FROM near JOIN crew ON visit_id = -near.stream_crossing_id JOIN rulings r ON r.modelled_crossing_id = ANY (fix_ids)
    UNION
    SELECT m.watershed_group_code, named_id
    FROM numbered r JOIN {modelled_stream_crossings} m ON m.modelled_crossing_id = ANY (
        ARRAY[r.modelled_crossing_id, CASE WHEN number BETWEEN 1000000000 AND 1199999999 THEN (number - 1000000000)::int END]
    )
    UNION
    SELECT l.watershed_group_code, named_id
    FROM numbered JOIN {user_crossings_misc} u ON u.user_crossing_misc_id = number - 1200000000
    {on_its_lines}
    UNION
    -- An added dam's id is made of its position, which only the model works out.
    SELECT l.watershed_group_code, named_id
    FROM numbered JOIN {cabd_additions} u ON number > 2147483647
    {on_its_lines}
    UNION
    SELECT wsg, cabd_id FROM ({cabd_near}) d WHERE EXISTS (SELECT FROM rulings WHERE ruling <> 'FIX')
)
SELECT wsg, named_id, modelled_crossing_id, ruling, barrier_status, rehabilitated_date::text
FROM rulings JOIN homes USING (named_id)
WHERE wsg = ANY (%(wsgs)s) AND EXISTS (SELECT FROM rulings)
