-- A row typed into `barriers` acts only under a bundle that names its source, and `ignored` keeps it so.
-- The source table has one row for a source at a place; `notes` keeps every column of those that went into it.
WITH typed AS (DELETE FROM {schema}.barriers WHERE NOT {is_built} RETURNING *),
points AS (
    SELECT
        lower(barrier_source) AS barrier_source, blue_line_key, downstream_route_measure,
        min(barrier_id) AS barrier_id, min(attributes ->> 'name') AS barrier_name,
        min(watershed_group_code) AS watershed_group_code,
        coalesce(array_agg(DISTINCT upper(code)) FILTER (WHERE code IS NOT NULL), '{{}}') AS blocks_species,
        jsonb_agg(DISTINCT to_jsonb(typed))::text AS notes
    FROM typed LEFT JOIN LATERAL unnest(blocks_species) AS code ON true
    GROUP BY 1, 2, 3
),
joined AS (
    UPDATE bcfishpass.user_barrier_points u SET
        blocks_species = CASE WHEN u.blocks_species IS NOT NULL
            THEN ARRAY(SELECT DISTINCT unnest(u.blocks_species || p.blocks_species) ORDER BY 1) END,
        notes = concat_ws(' ', u.notes, p.notes)
    FROM points p
    WHERE (u.barrier_source, u.blue_line_key, u.downstream_route_measure)
        = (p.barrier_source, p.blue_line_key, p.downstream_route_measure)
    RETURNING u.barrier_source, u.blue_line_key, u.downstream_route_measure
),
added AS (
    INSERT INTO bcfishpass.user_barrier_points (
        barrier_source, blue_line_key, downstream_route_measure, barrier_id, barrier_name, watershed_group_code,
        blocks_species, notes, effect
    )
    SELECT *, 'ignored' FROM points
    WHERE (barrier_source, blue_line_key, downstream_route_measure) NOT IN (SELECT * FROM joined)
)
SELECT count(*) FROM typed
