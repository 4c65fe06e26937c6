CREATE SCHEMA IF NOT EXISTS {schema};
DROP TABLE IF EXISTS {schema}.streams_vw, {schema}.groups;

CREATE TABLE {schema}.streams_vw (LIKE staged INCLUDING CONSTRAINTS);
CREATE INDEX ON {schema}.streams_vw (watershed_group_code);

CREATE TABLE {schema}.groups (
    watershed_group_code text PRIMARY KEY,
    segments int8 NOT NULL,
    -- Saves reading the group to learn whether a comparison is current. Null after an edit by hand.
    digest text,
    origin text NOT NULL,
    loaded_at timestamptz NOT NULL DEFAULT now(),
    format int2 NOT NULL DEFAULT 1
);

CREATE OR REPLACE FUNCTION {schema}.forget_digests() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE {schema}.groups SET digest = NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER edited_by_hand
AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {schema}.streams_vw
FOR EACH STATEMENT
WHEN (current_setting('fishway.loading_reference', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION {schema}.forget_digests();
