-- Emptied rather than dropped, so that users' views of them last from one import to the next.
CREATE TABLE IF NOT EXISTS fishway.imported_reaches (
    source_id text NOT NULL,
    source_row integer NOT NULL,
    next_source_id text,
    length_km float8,
    upstream_km float8,
    downstream_km float8,
    upstream_area_km2 float8,
    stream_order integer,
    is_side_channel boolean NOT NULL,
    river integer,
    gradient float8,
    channel_width float8,
    mad_m3s float8,
    left_out text,
    linear_feature_id bigint,
    blue_line_key integer,
    downstream_route_measure float8,
    upstream_route_measure float8,
    wscode_ltree ltree,
    localcode_ltree ltree,
    watershed_group_code text,
    attributes jsonb NOT NULL
);
COMMENT ON TABLE fishway.imported_reaches IS 'Each imported line, with the values and place of its lowest feature';

CREATE TABLE IF NOT EXISTS fishway.imported_features (
    linear_feature_id bigint NOT NULL,
    source_id text NOT NULL,
    share float8 NOT NULL
);
COMMENT ON TABLE fishway.imported_features IS 'The line that each feature is from, and its share of that line''s length';

CREATE TABLE IF NOT EXISTS fishway.imported_barriers (
    barrier_id text PRIMARY KEY,
    name text,
    kind text,
    is_natural boolean NOT NULL,
    passability float8,
    cost float8,
    attributes jsonb,
    longitude float8,
    latitude float8,
    source_id text,
    linear_feature_id bigint,
    blue_line_key integer,
    downstream_route_measure float8,
    watershed_group_code text,
    distance_to_stream float8,
    geom geometry
);
COMMENT ON TABLE fishway.imported_barriers IS 'The imported list of barriers. One that is on no stream has no geom';

CREATE TABLE IF NOT EXISTS fishway.import_repairs (
    repair text NOT NULL,
    meaning text NOT NULL,
    source_id text,
    metres float8,
    geom geometry
);
COMMENT ON TABLE fishway.import_repairs IS 'What the import changed or left out';

CREATE TABLE IF NOT EXISTS fishway.import_record (source text NOT NULL, barriers_source text, digest text NOT NULL);
COMMENT ON TABLE fishway.import_record IS 'The files of the last import, and a digest of its keys and measures';

TRUNCATE fishway.imported_reaches, fishway.imported_features, fishway.imported_barriers, fishway.import_repairs,
    fishway.import_record;
DROP INDEX IF EXISTS fishway.imported_reaches_source_id, fishway.imported_features_id;
