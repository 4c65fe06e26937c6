CREATE VIEW {schema}.{view} AS
SELECT s.segmented_stream_id, {spawning} AS spawning, {rearing} AS rearing, s.watershed_group_code
FROM {schema}.streams s
LEFT JOIN {schema}.segment_outcomes o USING (watershed_group_code, outcome_id);
