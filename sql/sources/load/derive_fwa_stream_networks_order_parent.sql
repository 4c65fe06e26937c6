-- The parent of a main flow is the stream whose local code is its watershed code; the parent of a side
-- channel is the main flow with both of its codes. Codes are joined as text, which can be hashed.
WITH reach AS (
    SELECT blue_line_key, blue_line_key = watershed_key AS is_main,
        wscode_ltree::text AS wscode, localcode_ltree::text AS localcode, max(stream_order) AS stream_order,
        bool_or(watershed_group_code = ANY (%(groups)s) AND edge_type <> 6010 AND NOT wscode_ltree <@ '999')
            AS is_wanted
    FROM whse_basemapping.fwa_stream_networks_sp
    WHERE localcode_ltree IS NOT NULL
    GROUP BY 1, 2, 3, 4
),
parent AS (
    SELECT child.blue_line_key, main.stream_order
    FROM (SELECT DISTINCT blue_line_key, wscode FROM reach WHERE is_wanted AND is_main) child
    JOIN reach main ON main.localcode = child.wscode AND main.blue_line_key <> child.blue_line_key
    WHERE main.is_main
    UNION ALL
    SELECT child.blue_line_key, main.stream_order
    FROM reach child
    JOIN reach main USING (wscode, localcode)
    WHERE child.is_wanted AND NOT child.is_main AND main.is_main AND main.blue_line_key <> child.blue_line_key
)
INSERT INTO staged (blue_line_key, stream_order_parent)
SELECT blue_line_key, max(stream_order) FROM parent GROUP BY blue_line_key
