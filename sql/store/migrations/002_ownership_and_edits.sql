-- A schema belongs to one bundle, edits by hand are noticed, and gaps in the streams and idle corrections are kept.

ALTER TABLE {schema}.schema_version ADD bundle text, ADD fates_signal text;
COMMENT ON COLUMN {schema}.schema_version.bundle IS 'The bundle that this schema belongs to';
UPDATE {schema}.schema_version SET survey_signal = NULL, observations_signal = NULL;
DELETE FROM {schema}.input_digests;

ALTER TABLE {schema}.wsg_state ADD edited_table text;
COMMENT ON COLUMN {schema}.wsg_state.edited_table IS 'A table in which these results were changed by hand';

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
    cure text NOT NULL
);
COMMENT ON TABLE {schema}.correction_fates IS 'Your own fix rows that had no effect, or a surprising one';

-- Every dispatch looks for barriers that were typed into this table, to move them to their source table.
CREATE INDEX barriers_own_idx ON {schema}.barriers (barrier_source)
WHERE barrier_source <> ALL (
    '{{GRADIENT,FALLS,SUBSURFACE_FLOW,USER_DEFINITE,PSCIS,CABD,USER_CROSSING,MODELLED}}'::text[]
);

-- SECURITY DEFINER, so that whoever may edit a table needs no rights on the record of it.
CREATE FUNCTION {schema}.result_edited() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'UPDATE %I.wsg_state SET edited_table = $1 WHERE watershed_group_code = $2 AND stage = $3 AND edited_table IS NULL',
        TG_TABLE_SCHEMA
    ) USING TG_TABLE_NAME, OLD.watershed_group_code, TG_ARGV[0];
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
