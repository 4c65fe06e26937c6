-- An item that begins with chr(1) stands for a group's branches from one place to another.
CASE WHEN strpos(t.{list}, chr(1)) > 0 THEN (
    SELECT string_agg(CASE WHEN NOT starts_with(item, chr(1)) THEN item ELSE (
        SELECT string_agg(members, ';' ORDER BY place DESC)
        FROM (
            SELECT b.{list} AS members, {place} AS place FROM {schema}.barrier_branches b
            WHERE b.watershed_group_code = split_part(item, chr(1), 2)
        ) branches
        WHERE place BETWEEN split_part(item, chr(1), 3)::integer AND split_part(item, chr(1), 4)::integer
    ) END, ';' ORDER BY turn)
    FROM unnest(string_to_array(t.{list}, ';')) WITH ORDINALITY AS items (item, turn)
) ELSE t.{list} END
