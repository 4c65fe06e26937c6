CASE WHEN u.piece_ids IS NULL THEN u.observation_key_upstr ELSE array_to_string(ARRAY(
    SELECT (
        SELECT piece FROM {schema}.list_pieces p
        WHERE p.watershed_group_code = u.watershed_group_code AND p.piece_id = wanted
    )
    FROM unnest(u.piece_ids) WITH ORDINALITY AS pieces (wanted, place) ORDER BY place
), ';') END
