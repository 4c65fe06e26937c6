CREATE TABLE fishway.source_tables (
    table_name text PRIMARY KEY,
    version uuid NOT NULL DEFAULT gen_random_uuid(),
    loaded_at timestamptz NOT NULL DEFAULT now(),
    origin text,
    source_version text,
    row_count bigint
);
COMMENT ON TABLE fishway.source_tables IS 'The source tables that Fishway created, and may replace. Format 1.';
COMMENT ON COLUMN fishway.source_tables.version IS 'Moves at every write to the table, by anyone';
COMMENT ON COLUMN fishway.source_tables.origin IS 'The file or URL that was loaded last';
COMMENT ON COLUMN fishway.source_tables.source_version IS 'Its SHA-256 or ETag';

-- Subjects: "last load" holds a signature of the files and the table's version, so that the same files are
-- not read twice; "last groups" the groups in those files; "derived groups" the groups whose rows were
-- derived instead of given; and "columns" the columns that a load fills.
CREATE TABLE fishway.source_notes (
    table_name text,
    subject text,
    items text[] NOT NULL,
    PRIMARY KEY (table_name, subject)
);
COMMENT ON TABLE fishway.source_notes IS 'What a load leaves for later loads. Format 1.';

-- SECURITY DEFINER, so that whoever may edit a source table needs no rights on the registry.
CREATE FUNCTION fishway.source_changed() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE fishway.source_tables SET version = gen_random_uuid()
    WHERE table_name = TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME;
    RETURN NULL;
END
$$;
