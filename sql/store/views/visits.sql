-- Without crews' names and comments, so that it can be published.
CREATE VIEW {schema}.crossing_visits_vw AS
SELECT
    aggregated_crossings_id, watershed_group_code, visit_source, visit_count, assessment_date, stream_crossing_id,
    crew_reference, stream_name, road_name, crossing_type_code, crossing_subtype_code, diameter_m, length_m,
    is_embedded = 1 AS is_embedded, embedment_depth_m, fill_depth_m, outlet_drop_m, outlet_pool_depth_m,
    culvert_slope_pct, channel_width_m, stream_slope_pct, is_backwatered = 1 AS is_backwatered,
    is_fish_observed = 1 AS is_fish_observed, habitat_value, score, result, fix, span_m
FROM {schema}.crossing_visits
WHERE is_deciding;

CREATE VIEW {schema}.crossing_visit_notes_vw AS
SELECT aggregated_crossings_id, watershed_group_code, crew_members, assessment_comment
FROM {schema}.crossing_visits
WHERE is_deciding;

-- Where one id names several crossings, the lowest preference wins.
CREATE VIEW {schema}.crossing_ids_vw AS
SELECT other_id COLLATE "C" AS other_id, aggregated_crossings_id, watershed_group_code, id_kind, preference
FROM {schema}.crossings, LATERAL (
    VALUES
        (aggregated_crossings_id, 'current', 1),
        ((modelled_crossing_id + 1000000000::bigint)::text, 'earlier', 3),
        ((user_crossing_misc_id + 1200000000)::text, 'earlier', 3),
        (modelled_crossing_id::text, 'modelled', 4),
        (user_crossing_misc_id::text, 'user', 4)
) AS id (other_id, id_kind, preference)
WHERE other_id IS NOT NULL AND (preference = 1 OR other_id <> aggregated_crossings_id)
UNION ALL
SELECT DISTINCT other_id COLLATE "C", aggregated_crossings_id, watershed_group_code, id_kind, preference
FROM {schema}.crossing_visits, LATERAL (
    VALUES
        (stream_crossing_id::text, 'pscis', 2),
        (site_number::text, 'earlier', 3),
        (crew_reference, 'reference', 5),
        -- The long id of the modelled crossing that the crew had in mind, even if the model lacks it.
        (CASE WHEN crew_reference ~ '^[0-9]{{7,8}}$' THEN (crew_reference::int + 1000000000)::text END, 'reference', 5)
) AS id (other_id, id_kind, preference)
WHERE other_id <> aggregated_crossings_id;
