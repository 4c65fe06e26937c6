-- An id must be the only one in the province, so one that is given twice is numbered.
SELECT
    l.watershed_group_code AS wsg, u.barrier_source, u.barrier_name AS name, u.blocks_species, u.effect,
    u.point_id || CASE WHEN u.namesakes > 1 THEN '#' || u.turn ELSE '' END AS point_id,
    u.blue_line_key, u.downstream_route_measure
FROM (
    SELECT
        *, count(*) OVER (PARTITION BY barrier_source, point_id) AS namesakes,
        row_number() OVER (
            PARTITION BY barrier_source, point_id ORDER BY blue_line_key, downstream_route_measure, blocks_species, effect
        ) AS turn
    FROM (
        SELECT
            lower(p.barrier_source) AS barrier_source, barrier_name, blocks_species,
            coalesce(nullif(lower(trim(effect)), ''), 'closes') AS effect, blue_line_key, downstream_route_measure,
            CASE
                WHEN coalesce(barrier_id, '') = ''
                    THEN blue_line_key || '.' || round(downstream_route_measure::numeric * 1000)
                WHEN starts_with(lower(barrier_id), lower(p.barrier_source) || ':')
                    THEN translate(substr(barrier_id, length(p.barrier_source) + 2), ';', ',')
                ELSE translate(barrier_id, ';', ',')
            END AS point_id
        FROM {user_barrier_points} p
    ) named
) u
{on_its_lines}
