-- Of some lines, those that join a barrier's own stream above it.
SELECT DISTINCT blue_line_key
FROM whse_basemapping.fwa_stream_networks_sp
WHERE blue_line_key = ANY (%(lines)s)
    AND wscode_ltree <@ %(wscode_ltree)s::ltree
    AND wscode_ltree > %(localcode_ltree)s::ltree
    AND (%(wscode_ltree)s::ltree = %(localcode_ltree)s::ltree OR NOT wscode_ltree <@ %(localcode_ltree)s::ltree)
