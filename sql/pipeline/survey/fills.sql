fill_lines AS (
    INSERT INTO {schema}.wsg_lines
    SELECT wsg, blue_line_key, min(measure_min), max(measure_max), blue_line_key IN (SELECT * FROM shared_lines)
    FROM summary GROUP BY 1, 2 ORDER BY 1, 2
),
fill_network AS (
    INSERT INTO {schema}.wsg_network
    SELECT wsg, features, coalesce(codes, '{{}}'), ST_SetSRID(extent::geometry, %(srid)s)
    FROM groups
    LEFT JOIN (SELECT wsg, array_agg(wscode::ltree) AS codes FROM roots GROUP BY 1) r USING (wsg)
),
-- A group can come to meet another only by a change in these facts: a code that is new to it and that another
-- group has, or drains through, either is a root code or extends a tributary of a code where they meet already.
facts AS (
    -- Joins, since an IN under an OR can be planned to read all the codes again for each line.
    SELECT l.wsg, concat_ws(' ', 'line', blue_line_key, l.wscode, is_malformed) AS fact
    FROM lines l
    LEFT JOIN meeting_codes own ON (own.wsg, own.wscode) = (l.wsg, l.wscode)
    LEFT JOIN meeting_codes below ON (below.wsg, below.wscode) = (l.wsg, l.parent)
    WHERE is_malformed OR own.wsg IS NOT NULL OR below.wsg IS NOT NULL
    UNION ALL SELECT wsg, concat_ws(' ', 'root', blue_line_key, wscode) FROM lines JOIN roots USING (wsg, wscode)
    UNION ALL SELECT DISTINCT wsg, 'shared ' || blue_line_key FROM summary JOIN shared_lines USING (blue_line_key)
    UNION ALL SELECT wsg, 'waterbody ' || waterbody_key FROM waterbodies JOIN shared_keys USING (waterbody_key)
    UNION ALL SELECT wsg, 'loaded' FROM groups
),
outlines AS (SELECT wsg, sum(hashtextextended(fact, 0))::text AS outline FROM facts GROUP BY 1)
