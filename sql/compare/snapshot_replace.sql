SET LOCAL fishway.loading_reference = 'on';

DELETE FROM {schema}.groups WHERE watershed_group_code IN (SELECT DISTINCT watershed_group_code FROM staged);
DELETE FROM {schema}.streams_vw WHERE watershed_group_code IN (SELECT DISTINCT watershed_group_code FROM staged);

-- In order, so that a group's rows lie together on disk.
INSERT INTO {schema}.streams_vw SELECT * FROM staged ORDER BY watershed_group_code;
ANALYZE {schema}.streams_vw (watershed_group_code);
