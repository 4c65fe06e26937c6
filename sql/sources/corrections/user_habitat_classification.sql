WITH stretches AS (
    SELECT u.*, lower(species_code) AS species,
        least(downstream_route_measure, upstream_route_measure) AS bottom,
        greatest(downstream_route_measure, upstream_route_measure) AS top
    FROM ({own}) u
)
SELECT
    u.origin, u.sheet, u.line, u.row_key, u.blue_line_key, u.species_code, extent.measure_min, extent.measure_max,
    coalesce(extent.wsg, u.watershed_group_code) AS wsg, 'spawning or rearing' AS blank,
    format('%%s habitat on line %%s from %%s to %%s m', u.species_code, u.blue_line_key, round(bottom), round(top)) AS subject,
    CASE
        WHEN extent.measure_min IS NULL THEN 'no_such_line'
        WHEN extent.wsg IS NULL THEN 'off_its_line'
        WHEN u.spawning IS NULL AND u.rearing IS NULL THEN 'says_nothing'
        WHEN extent.wsg <> ALL (%(modelled)s) THEN 'group_not_current'
        WHEN stored.segments = 0 THEN 'covers_no_segment'
        WHEN stored.codes = 0 THEN 'habitat_not_modelled'
        WHEN NOT stored.is_present THEN 'habitat_of_absent_species'
        WHEN stored.as_said < stored.codes AND u.downstream_route_measure > u.upstream_route_measure
            AND 'habitat_off_its_line' = ANY (%(defects)s) THEN 'defect'
        WHEN stored.as_said = 0 THEN 'overruled'
        WHEN stored.as_said < stored.codes THEN 'partly_overruled'
        WHEN 1 IN (u.spawning, u.rearing) AND NOT stored.is_reached THEN 'habitat_unreachable'
        WHEN top > extent.measure_max + 1 THEN 'runs_past_its_line'
    END AS fate,
    'habitat_off_its_line' AS defect, extent.spans_groups
FROM stretches u
CROSS JOIN LATERAL (
    SELECT min(measure_min) AS measure_min, max(measure_max) AS measure_max,
        (array_agg(watershed_group_code ORDER BY watershed_group_code = ANY (%(modelled)s) DESC, measure_min)
            FILTER (WHERE measure_min < top AND bottom < measure_max))[1] AS wsg,
        count(*) FILTER (WHERE measure_min < top + 2 AND bottom - 2 < measure_max) > 1 AS spans_groups
    FROM {schema}.wsg_lines l WHERE l.blue_line_key = u.blue_line_key
) extent
CROSS JOIN LATERAL (
    -- The codes that the row's segments were given, beside those that each value of a row leads to.
    SELECT count(*) AS segments, count(code) AS codes,
        count(*) FILTER (WHERE (said, code) IN ((1, 2), (1, 3), (-1, -1), (-4, -4), (-4, -5))) AS as_said,
        bool_or(%(presence)s::jsonb -> s.watershed_group_code ? species) AS is_present,
        bool_or((outcome ->> ('access_' || species))::int > 0) AS is_reached
    FROM (
        -- A quick first test, since a river has thousands of segments.
        SELECT * FROM {schema}.streams s
        WHERE s.blue_line_key = u.blue_line_key AND s.downstream_route_measure > bottom - 2 AND s.upstream_route_measure < top + 2
        OFFSET 0
    ) s
    JOIN {schema}.segment_outcomes o USING (watershed_group_code, outcome_id)
    CROSS JOIN to_jsonb(o) outcome
    CROSS JOIN LATERAL (
        VALUES (u.spawning, (outcome ->> ('spawning_' || species))::int), (u.rearing, (outcome ->> ('rearing_' || species))::int)
    ) stage (said, code)
    WHERE said IS NOT NULL AND s.watershed_group_code = ANY (%(modelled)s)
        AND round(s.downstream_route_measure::numeric) >= round(bottom::numeric)
        AND round(s.upstream_route_measure::numeric) <= round(top::numeric)
) stored
