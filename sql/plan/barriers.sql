-- The crossings of these groups that have one of these statuses (null: any), and whether any of the species can get to each.
SELECT aggregated_crossings_id AS id, crossing_source, barrier_status, watershed_group_code, blue_line_key, watershed_key,
    downstream_route_measure, wscode_ltree::text, localcode_ltree::text,
    x.barriers_anthropogenic_dnstr, (ARRAY[{access}]::int[] <@ ARRAY[0]) IS NOT TRUE AS is_reached
FROM {schema}.crossings c
LEFT JOIN {schema}.crossings_context x USING (watershed_group_code, aggregated_crossings_id)
WHERE watershed_group_code = ANY (%(wsgs)s) AND (%(statuses)s::text[] IS NULL OR barrier_status = ANY (%(statuses)s))
    AND (NOT %(side_channels_only)s OR blue_line_key <> watershed_key)
ORDER BY 1
