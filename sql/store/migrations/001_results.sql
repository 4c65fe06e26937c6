-- The output schema. Columns that follow from a bundle's species are added by pipeline/schema.py.
-- Ids compare bytewise (COLLATE "C"): it is faster, and the same on every server.

CREATE TABLE {schema}.schema_version (
    version integer NOT NULL,
    views_digest text,
    survey_signal text,
    observations_signal text,
    assumed_species text[]
);
INSERT INTO {schema}.schema_version (version) VALUES (0);
COMMENT ON TABLE {schema}.schema_version IS 'One row: the last migration applied, and what the views and the survey were built from';
COMMENT ON COLUMN {schema}.schema_version.assumed_species IS 'The last SPECIES given, for groups with no row in wsg_species_presence';

CREATE TABLE {schema}.wsg_state (
    watershed_group_code text NOT NULL,
    stage text NOT NULL CHECK (stage IN ('barriers', 'model', 'totals')),
    fingerprint text NOT NULL,
    inputs jsonb NOT NULL,
    row_counts jsonb NOT NULL,
    bundle text NOT NULL,
    bundle_digest text NOT NULL,
    model_version integer NOT NULL,
    sources jsonb NOT NULL,
    built_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seconds double precision NOT NULL,
    replacements integer NOT NULL DEFAULT 0,
    PRIMARY KEY (watershed_group_code, stage)
);
COMMENT ON TABLE {schema}.wsg_state IS 'What made each slice of results. Written in the same transaction as the slice';
COMMENT ON COLUMN {schema}.wsg_state.inputs IS 'A digest of each thing that the stage read';
COMMENT ON COLUMN {schema}.wsg_state.sources IS 'Where each source table was loaded from, and its version there';
COMMENT ON COLUMN {schema}.wsg_state.replacements IS 'Times replaced since the indexes were last vacuumed';

CREATE TABLE {schema}.input_digests (
    watershed_group_code text NOT NULL,
    input text NOT NULL,
    signal text NOT NULL,
    digests jsonb NOT NULL,
    PRIMARY KEY (watershed_group_code, input)
);
COMMENT ON TABLE {schema}.input_digests IS 'A cache: the digest of an input, good until the signal of its source tables moves';

CREATE TABLE {schema}.wsg_network (
    watershed_group_code text PRIMARY KEY,
    features integer NOT NULL,
    root_codes ltree[] NOT NULL,
    extent geometry
);
COMMENT ON TABLE {schema}.wsg_network IS 'Derived from the streams: each loaded group, its extent and the codes that its others extend';

CREATE TABLE {schema}.wsg_lines (
    watershed_group_code text NOT NULL,
    blue_line_key integer NOT NULL,
    measure_min double precision NOT NULL,
    measure_max double precision NOT NULL,
    is_shared boolean NOT NULL
);
CREATE INDEX ON {schema}.wsg_lines (blue_line_key);
CREATE INDEX ON {schema}.wsg_lines (watershed_group_code);
COMMENT ON TABLE {schema}.wsg_lines IS 'Derived from the streams: the part of each blue line that lies in each group';

CREATE TABLE {schema}.wsg_drainage (
    watershed_group_code text NOT NULL,
    below_group_code text NOT NULL,
    blue_line_key integer NOT NULL,
    measure_max double precision NOT NULL,
    PRIMARY KEY (watershed_group_code, below_group_code, blue_line_key)
);
CREATE INDEX ON {schema}.wsg_drainage (below_group_code);
COMMENT ON TABLE {schema}.wsg_drainage IS 'Derived from the streams: the lines of other groups that a group drains through, and how far up them';

CREATE TABLE {schema}.wsg_meeting_codes (
    watershed_group_code text NOT NULL,
    wscode text COLLATE "C" NOT NULL,
    PRIMARY KEY (watershed_group_code, wscode)
);
COMMENT ON TABLE {schema}.wsg_meeting_codes IS 'Derived from the streams: the codes, in a group or on its way down, at which other groups can meet it';

CREATE TABLE {schema}.leading_observations (
    observation_key text,
    species_code text,
    observation_date text,
    blue_line_key integer,
    downstream_route_measure double precision,
    wscode_ltree text,
    localcode_ltree text,
    watershed_group_code text
);
CREATE INDEX ON {schema}.leading_observations (watershed_group_code);
COMMENT ON TABLE {schema}.leading_observations IS 'Derived from the observations: the few of each group that settle what is lifted or observed in the groups below';

CREATE TABLE {schema}.shared_waterbodies (waterbody_key integer PRIMARY KEY);
COMMENT ON TABLE {schema}.shared_waterbodies IS 'Derived from the streams: waterbodies with streams in more than one group';

CREATE TABLE {schema}.barriers (
    barrier_id text COLLATE "C" PRIMARY KEY CHECK (strpos(barrier_id, ';') = 0),
    barrier_source text NOT NULL,
    barrier_subtype text,
    passability text NOT NULL DEFAULT 'BARRIER' CHECK (passability IN ('BARRIER', 'POTENTIAL', 'PASSABLE', 'UNKNOWN')),
    blocks_species text[] NOT NULL,
    linear_feature_id bigint,
    blue_line_key integer NOT NULL,
    watershed_key integer,
    downstream_route_measure double precision NOT NULL,
    wscode_ltree ltree,
    localcode_ltree ltree,
    watershed_group_code text NOT NULL,
    -- Unconstrained in Z and M, so that a user's own rows need neither.
    geom geometry CONSTRAINT enforce_srid_geom CHECK (st_srid(geom) = 3005)
        CONSTRAINT enforce_geotype_geom CHECK (geometrytype(geom) = 'POINT'::text OR geom IS NULL),
    attributes jsonb DEFAULT '{{}}'
);
CREATE INDEX ON {schema}.barriers (watershed_group_code);
CREATE INDEX ON {schema}.barriers (blue_line_key);
CREATE INDEX barriers_geom_idx ON {schema}.barriers USING gist (geom);
COMMENT ON TABLE {schema}.barriers IS 'Every natural barrier and structure, with the species that it stops';

CREATE TABLE {schema}.observations_above (
    watershed_group_code text NOT NULL,
    species_code text NOT NULL,
    blue_line_key integer NOT NULL,
    downstream_route_measure double precision NOT NULL,
    wscode_ltree ltree,
    localcode_ltree ltree
);
CREATE INDEX ON {schema}.observations_above (watershed_group_code);
COMMENT ON TABLE {schema}.observations_above IS 'For each group, the few observations in other groups that tell which species are upstream of it';

CREATE TABLE {schema}.crossings (
    aggregated_crossings_id text COLLATE "C" PRIMARY KEY,
    stream_crossing_id integer,
    dam_id text,
    user_crossing_misc_id bigint,
    modelled_crossing_id integer,
    crossing_source text NOT NULL,
    crossing_feature_type text,
    pscis_status text,
    crossing_type_code text,
    crossing_subtype_code text,
    modelled_crossing_type_source text[],
    barrier_status text,
    pscis_road_name text,
    pscis_stream_name text,
    pscis_assessment_comment text,
    pscis_assessment_date date,
    pscis_final_score integer,
    transport_line_structured_name_1 text,
    transport_line_type_description text,
    transport_line_surface_description text,
    ften_forest_file_id text,
    ften_road_section_id text,
    ften_file_type_description text,
    ften_client_number text,
    ften_client_name text,
    ften_life_cycle_status_code text,
    ften_map_label text,
    rail_track_name text,
    rail_owner_name text,
    rail_operator_english_name text,
    ogc_proponent text,
    dam_name text,
    dam_height double precision,
    dam_owner text,
    dam_use text,
    dam_operating_status text,
    linear_feature_id bigint NOT NULL,
    blue_line_key integer NOT NULL,
    watershed_key integer,
    downstream_route_measure double precision NOT NULL,
    wscode_ltree ltree,
    localcode_ltree ltree,
    watershed_group_code text NOT NULL,
    gnis_stream_name text,
    stream_order integer,
    stream_magnitude integer,
    geom geometry(PointZM, 3005) NOT NULL
);
CREATE INDEX ON {schema}.crossings (watershed_group_code);
CREATE INDEX crossings_geom_idx ON {schema}.crossings USING gist (geom);
COMMENT ON TABLE {schema}.crossings IS 'Assessed and modelled crossings and dams, one for each place on a stream';

-- Wide columns come first, so that no bytes are lost to alignment.
CREATE TABLE {schema}.streams (
    linear_feature_id bigint NOT NULL,
    downstream_route_measure double precision NOT NULL,
    upstream_route_measure double precision NOT NULL,
    length_metre double precision NOT NULL,
    gradient double precision,
    upstream_area_ha double precision,
    channel_width double precision,
    mad_m3s double precision,
    edge_type integer,
    blue_line_key integer NOT NULL,
    watershed_key integer,
    waterbody_key integer,
    stream_order integer,
    stream_magnitude integer,
    stream_order_parent integer,
    stream_order_max integer,
    map_upstream integer,
    outcome_id integer NOT NULL,
    downstream_id integer NOT NULL,
    upstream_id integer NOT NULL,
    segmented_stream_id text COLLATE "C" PRIMARY KEY,
    watershed_group_code text NOT NULL,
    gnis_name text,
    feature_code text,
    wscode_ltree ltree NOT NULL,
    localcode_ltree ltree NOT NULL,
    geom geometry(LineStringZM, 3005) NOT NULL
);
-- Coordinates hardly compress, and a long line is quicker to read from its own row.
ALTER TABLE {schema}.streams SET (toast_tuple_target = 8160);
CREATE INDEX ON {schema}.streams (watershed_group_code);
CREATE INDEX ON {schema}.streams (blue_line_key);
CREATE INDEX streams_geom_idx ON {schema}.streams USING gist (geom);
COMMENT ON TABLE {schema}.streams IS 'Stream segments. Deleting any of a group''s rows makes the next run model it again';

-- Neighbouring segments mostly share their results, so each different set is stored once for a group.
CREATE TABLE {schema}.segment_outcomes (
    watershed_group_code text NOT NULL,
    outcome_id integer NOT NULL,
    dam_dnstr_ind boolean NOT NULL,
    dam_hydro_dnstr_ind boolean NOT NULL,
    remediated_dnstr_ind boolean NOT NULL,
    PRIMARY KEY (watershed_group_code, outcome_id)
);
COMMENT ON TABLE {schema}.segment_outcomes IS 'Each different set of access, habitat and mapping codes in a group';

CREATE TABLE {schema}.downstream_lists (
    watershed_group_code text NOT NULL,
    downstream_id integer NOT NULL,
    barriers_anthropogenic_dnstr text,
    barriers_pscis_dnstr text,
    barriers_dams_dnstr text,
    barriers_dams_hydro_dnstr text,
    crossings_head text,
    species_codes_dnstr text,
    PRIMARY KEY (watershed_group_code, downstream_id)
);
ALTER TABLE {schema}.downstream_lists SET (toast_tuple_target = 8160);
COMMENT ON TABLE {schema}.downstream_lists IS 'Each different set of lists of what is downstream of a segment in a group';

CREATE TABLE {schema}.upstream_lists (
    watershed_group_code text NOT NULL,
    upstream_id integer NOT NULL,
    observation_key_upstr text,
    piece_ids integer[],
    obsrvtn_species_codes_upstr text NOT NULL,
    PRIMARY KEY (watershed_group_code, upstream_id)
);
COMMENT ON TABLE {schema}.upstream_lists IS 'Each different set of observations upstream of a segment in a group';

CREATE TABLE {schema}.list_pieces (
    watershed_group_code text NOT NULL,
    piece_id integer NOT NULL,
    piece text NOT NULL,
    PRIMARY KEY (watershed_group_code, piece_id)
);
ALTER TABLE {schema}.list_pieces ALTER piece SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
COMMENT ON TABLE {schema}.list_pieces IS 'Long lists of observations differ little from one segment to the next, so they share their pieces';

CREATE TABLE {schema}.crossings_context (
    watershed_group_code text NOT NULL,
    aggregated_crossings_id text COLLATE "C" NOT NULL,
    is_barrier boolean NOT NULL,
    parent_id text,
    crossings_head text,
    barriers_anthropogenic_dnstr text,
    observedspp_dnstr text,
    observedspp_upstr text,
    gradient double precision,
    upstream_area_ha double precision,
    channel_width double precision,
    mad_m3s double precision,
    stream_order_parent integer,
    stream_order_max integer,
    map_upstream integer,
    PRIMARY KEY (watershed_group_code, aggregated_crossings_id)
);
COMMENT ON TABLE {schema}.crossings_context IS 'The segment at each crossing, and what is downstream of it';

CREATE TABLE {schema}.shared_tails (
    watershed_group_code text PRIMARY KEY,
    crossings_tail text NOT NULL
);
ALTER TABLE {schema}.shared_tails ALTER crossings_tail SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
COMMENT ON TABLE {schema}.shared_tails IS 'The text that ends every list of crossings downstream in a group: its way to the sea';

CREATE TABLE {schema}.upstream_parts (
    watershed_group_code text NOT NULL,
    aggregated_crossings_id text COLLATE "C" NOT NULL,
    blue_line_key integer NOT NULL,
    downstream_route_measure double precision NOT NULL,
    sums bytea NOT NULL,
    shared_areas text,
    PRIMARY KEY (aggregated_crossings_id, watershed_group_code)
);
CREATE INDEX ON {schema}.upstream_parts (watershed_group_code);
COMMENT ON TABLE {schema}.upstream_parts IS 'What one group adds to the totals above a crossing, in it or below it';
COMMENT ON COLUMN {schema}.upstream_parts.sums IS 'Km and ha as little-endian doubles, in the order of the bundle''s totals';
COMMENT ON COLUMN {schema}.upstream_parts.shared_areas IS 'As JSON, the waterbodies that other groups may count too';

CREATE TABLE {schema}.barrier_branches (
    watershed_group_code text NOT NULL,
    aggregated_crossings_id text COLLATE "C" NOT NULL,
    blue_line_key integer NOT NULL,
    downstream_route_measure double precision NOT NULL,
    wscode_ltree ltree,
    localcode_ltree ltree,
    barriers_anthropogenic_upstr text NOT NULL,
    PRIMARY KEY (watershed_group_code, aggregated_crossings_id)
);
COMMENT ON TABLE {schema}.barrier_branches IS 'A group''s anthropogenic barriers as the groups below see them: all those on one tributary as one row';

CREATE TABLE {schema}.crossings_totals (
    watershed_group_code text NOT NULL,
    aggregated_crossings_id text COLLATE "C" NOT NULL,
    totals_missing_groups text,
    barriers_anthropogenic_upstr text,
    barriers_anthropogenic_upstr_count integer NOT NULL,
    PRIMARY KEY (watershed_group_code, aggregated_crossings_id)
);
COMMENT ON TABLE {schema}.crossings_totals IS 'Length and habitat above each crossing, across groups. The access totals are in hundredths';
