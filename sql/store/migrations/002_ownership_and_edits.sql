-- A schema belongs to one bundle, edits by hand are noticed, and gaps in the streams and idle corrections are kept.

ALTER TABLE {schema}.schema_version ADD bundle text, ADD fates_signal text;
COMMENT ON COLUMN {schema}.schema_version.bundle IS 'The bundle that this schema belongs to';
UPDATE {schema}.schema_version SET survey_signal = NULL, observations_signal = NULL;
DELETE FROM {schema}.input_digests;

ALTER TABLE {schema}.wsg_state ADD edited_table text, ADD cuts text;
COMMENT ON COLUMN {schema}.wsg_state.cuts IS 'A digest of the barriers that cut or close streams. While it holds, labels are replaced alone';
COMMENT ON COLUMN {schema}.wsg_state.edited_table IS 'A table in which these results were changed by hand';

-- Their form has changed. No view reads them, and every group is modelled again.
TRUNCATE {schema}.upstream_parts;
COMMENT ON COLUMN {schema}.upstream_parts.sums IS 'Km and ha in the order of the bundle''s totals, without the zeros';

CREATE TABLE {schema}.source_stamps (
    table_name text PRIMARY KEY,
    signal text NOT NULL,
    everywhere text NOT NULL,
    own jsonb NOT NULL,
    near jsonb NOT NULL
);
COMMENT ON TABLE {schema}.source_stamps IS 'A cache: for each source table, marks that move when it changes in a group, near one, or anywhere';

CREATE TABLE {schema}.wsg_survey (
    watershed_group_code text PRIMARY KEY,
    outline text NOT NULL,
    meeting_lines integer[],
    meeting_features text,
    groups_below text[],
    own_observations numeric,
    digests jsonb
);
COMMENT ON TABLE {schema}.wsg_survey IS 'Derived from the streams: digests of how each group meets the others, and of its rows in each derived table';

CREATE TABLE {schema}.wsg_gaps (
    watershed_group_code text NOT NULL,
    gap text NOT NULL,
    description text NOT NULL,
    blue_line_key integer,
    measure_max double precision
);
COMMENT ON TABLE {schema}.wsg_gaps IS 'Derived from the streams: holes between groups. With no line, the group drains through the hole; with one, the hole drains through that line';

CREATE TABLE {schema}.correction_fates (
    source_table text NOT NULL,
    origin text,
    place text,
    line integer,
    noted_at timestamptz NOT NULL,
    watershed_group_code text,
    subject text NOT NULL,
    effect text NOT NULL,
    fate text NOT NULL,
    cause text NOT NULL,
    cure text NOT NULL,
    rests_on text
);
COMMENT ON TABLE {schema}.correction_fates IS 'Your own fix rows that had no effect, or a surprising one';

CREATE TABLE {schema}.judged_rows (
    source_table text NOT NULL,
    watershed_group_code text NOT NULL,
    marks bigint[] NOT NULL,
    PRIMARY KEY (source_table, watershed_group_code)
);
COMMENT ON TABLE {schema}.judged_rows IS 'A cache: the fix rows whose fates are listed, by the group that they were found in';

-- Each point near a group asks which other groups it may lie in.
CREATE INDEX ON {schema}.wsg_network USING gist (extent);

ALTER TABLE {schema}.crossings_totals ADD is_reached boolean;
CREATE INDEX ON {schema}.crossings_totals (watershed_group_code) WHERE is_reached;
COMMENT ON COLUMN {schema}.crossings_totals.is_reached IS 'Whether a change in a group above can change these totals';

-- Totals ask which groups drain through a crossing's line.
CREATE INDEX ON {schema}.wsg_drainage (blue_line_key);

-- Fix rows name crossings by these.
CREATE INDEX ON {schema}.crossings (modelled_crossing_id);
CREATE INDEX ON {schema}.crossings (user_crossing_misc_id) WHERE user_crossing_misc_id IS NOT NULL;

-- Every dispatch looks for barriers that were typed into this table, to move them to their source table.
CREATE INDEX barriers_own_idx ON {schema}.barriers (barrier_source)
WHERE barrier_source <> ALL (
    '{{GRADIENT,FALLS,SUBSURFACE_FLOW,USER_DEFINITE,PSCIS,CABD,USER_CROSSING,MODELLED}}'::text[]
);

-- SECURITY DEFINER, so that whoever may edit a table needs no rights on the record of it.
CREATE FUNCTION {schema}.result_edited() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    groups text[];
BEGIN
    IF TG_LEVEL = 'ROW' THEN
        groups := ARRAY[OLD.watershed_group_code, NEW.watershed_group_code];
    END IF;
    EXECUTE format(
        'UPDATE %I.wsg_state SET edited_table = $1 WHERE stage = $2 AND edited_table IS NULL'
        ' AND (watershed_group_code = ANY ($3) OR $4)',
        TG_TABLE_SCHEMA
    ) USING TG_TABLE_NAME, TG_ARGV[0], groups, TG_OP = 'TRUNCATE';
    RETURN NULL;
END
$$;

CREATE FUNCTION {schema}.survey_edited() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'UPDATE %I.schema_version SET observations_signal = NULL, survey_signal = CASE WHEN $1 THEN survey_signal END',
        TG_TABLE_SCHEMA
    ) USING TG_TABLE_NAME = 'leading_observations';
    RETURN NULL;
END
$$;

CREATE FUNCTION {schema}.fates_edited() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('UPDATE %I.schema_version SET fates_signal = NULL', TG_TABLE_SCHEMA);
    RETURN NULL;
END
$$;
CREATE TRIGGER fishway_edited AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {schema}.correction_fates
FOR EACH STATEMENT EXECUTE FUNCTION {schema}.fates_edited();

CREATE TABLE {schema}.crossing_visits (
    visit_id bigint,
    diameter_m double precision,
    length_m double precision,
    embedment_depth_m double precision,
    fill_depth_m double precision,
    outlet_drop_m double precision,
    outlet_pool_depth_m double precision,
    culvert_slope_pct double precision,
    channel_width_m double precision,
    stream_slope_pct double precision,
    span_m double precision,
    assessment_date date,
    stream_crossing_id integer,
    site_number integer,
    score integer,
    visit_count integer NOT NULL,
    is_embedded smallint,
    is_backwatered smallint,
    is_fish_observed smallint,
    is_deciding boolean NOT NULL,
    aggregated_crossings_id text COLLATE "C" NOT NULL,
    watershed_group_code text NOT NULL,
    visit_source text NOT NULL,
    tied_by text,
    crew_reference text,
    stream_name text,
    road_name text,
    crossing_type_code text,
    crossing_subtype_code text,
    habitat_value text,
    result text,
    fix text,
    crew_members text,
    assessment_comment text
);
CREATE INDEX ON {schema}.crossing_visits (watershed_group_code);
CREATE INDEX ON {schema}.crossing_visits (aggregated_crossings_id);
CREATE INDEX ON {schema}.crossing_visits (stream_crossing_id);
CREATE INDEX ON {schema}.crossing_visits (site_number);
CREATE INDEX ON {schema}.crossing_visits (crew_reference);
COMMENT ON TABLE {schema}.crossing_visits IS 'Every record of a visit to a crossing. It holds crews'' names and comments';
