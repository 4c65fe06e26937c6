-- An item that begins with chr(1) stands for a group's branches from one place to another.
CASE WHEN strpos(t.{list}, chr(1)) > 0 THEN (
    SELECT string_agg(
        members, ';'
        ORDER BY wscode_ltree DESC, localcode_ltree DESC, downstream_route_measure DESC, blue_line_key DESC, id DESC
    )
    FROM unnest(string_to_array(t.{list}, ';')) AS item, LATERAL (
        SELECT item AS members, aggregated_crossings_id AS id, {position} FROM {schema}.crossings
        WHERE aggregated_crossings_id = item
        UNION ALL
        SELECT item, barrier_id, {position} FROM {schema}.barriers WHERE barrier_id = item
        UNION ALL
        SELECT {list}, aggregated_crossings_id, {position}
        FROM (
            SELECT *, {place} AS place FROM {schema}.barrier_branches
            WHERE starts_with(item, chr(1)) AND watershed_group_code = split_part(item, chr(1), 2)
        ) branches
        WHERE place BETWEEN nullif(split_part(item, chr(1), 3), '')::integer AND nullif(split_part(item, chr(1), 4), '')::integer
        OFFSET 0
    ) found
) ELSE t.{list} END
