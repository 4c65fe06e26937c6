SELECT u.*, 'control row on line ' || position AS subject,
    CASE
        WHEN misplaced IN ('no_such_line', 'off_its_line') AND b.is_near IS NOT TRUE THEN misplaced
        WHEN barrier_ind IS NULL THEN 'says_nothing'
        WHEN b.barrier_id IS NULL THEN 'no_barrier_on_line'
        WHEN NOT b.is_near THEN 'misses_its_barrier'
        WHEN barrier_ind THEN CASE WHEN b.lifted_for IS NOT NULL THEN 'lifted_by_fish' END
        WHEN b.is_cleared THEN NULL
        WHEN b.barrier_source = 'USER_DEFINITE' THEN 'definite_barrier_stays'
        WHEN b.barrier_source = 'FALLS' AND 'passable_falls' = ANY (%(defects)s) THEN 'defect'
        ELSE 'contradicted'
    END AS fate,
    'barrier_ind' AS blank, 'passable_falls' AS defect, b.lifted_for, b.distance_m,
    b.barrier_subtype AS other, b.downstream_route_measure AS other_measure,
    b.watershed_group_code <> u.wsg AS spans_groups
FROM ({positioned}) u
LEFT JOIN LATERAL (
    SELECT b.*, distance_m, distance_m < %(control_m)s AS is_near
    FROM ({barriers}) b, abs(b.downstream_route_measure - u.downstream_route_measure) distance_m
    -- A gentle gradient is stored too, but stops no species and is lifted for none.
    WHERE b.blue_line_key = u.blue_line_key AND b.barrier_source = ANY (%(natural_sources)s)
        AND (cardinality(b.blocks_species) > 0 OR b.attributes ? 'lifted')
    -- Of several in reach, one that still stands tells most.
    ORDER BY greatest(distance_m, %(control_m)s), distance_m >= %(control_m)s, b.is_cleared, b.barrier_id LIMIT 1
) b ON true
