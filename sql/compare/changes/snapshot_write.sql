-- Plain tables under the views' names, so that nothing that happens to the model can change them.
CREATE SCHEMA IF NOT EXISTS {snapshot};
DROP TABLE IF EXISTS {snapshot}.streams_vw, {snapshot}.crossings_vw, {snapshot}.barriers, {snapshot}.snapshot_basis;
CREATE TABLE {snapshot}.streams_vw AS SELECT * FROM {schema}.streams_vw WHERE watershed_group_code = ANY ({groups});
CREATE TABLE {snapshot}.crossings_vw AS SELECT * FROM {schema}.crossings_vw WHERE watershed_group_code = ANY ({groups});
CREATE TABLE {snapshot}.barriers AS SELECT * FROM {schema}.barriers WHERE watershed_group_code = ANY ({with_those_below});
CREATE TABLE {snapshot}.snapshot_basis AS SELECT now() AS taken_at, {basis}::text AS basis;
CREATE INDEX ON {snapshot}.streams_vw (watershed_group_code);
CREATE INDEX ON {snapshot}.crossings_vw (watershed_group_code);
CREATE INDEX ON {snapshot}.barriers (watershed_group_code);
