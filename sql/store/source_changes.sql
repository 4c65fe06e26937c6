CREATE TABLE fishway.source_changes (
    change_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    table_name text NOT NULL,
    version_before uuid,
    places jsonb
);
CREATE INDEX ON fishway.source_changes (version_before);
COMMENT ON TABLE fishway.source_changes IS 'Where the latest writes to the source tables were. It only saves time, and may be truncated';
COMMENT ON COLUMN fishway.source_changes.places IS 'The groups, ids or boxes of the rows, before and after; null for anywhere';
-- Whoever may read the versions needs this too, or every check of theirs would hash the province.
DO $$
DECLARE
    reader regrole;
BEGIN
    FOR reader IN
        SELECT grantee FROM pg_class, aclexplode(relacl)
        WHERE oid = 'fishway.source_tables'::regclass AND privilege_type = 'SELECT' AND grantee <> 0
    LOOP
        EXECUTE format('GRANT SELECT ON fishway.source_changes TO %s', reader);
    END LOOP;
END
$$;

-- It fires before fishway_version, by the order of their names. Writers of one table queue for its row of
-- source_tables, so its changes are numbered in the order in which they commit.
-- SECURITY DEFINER, so that whoever may edit a source table needs no rights on the log.
CREATE OR REPLACE FUNCTION fishway.log_source_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most_places constant integer := 5000;
    changes_kept constant integer := 5000;
    source_table text := TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME;
    changed text := CASE TG_OP
        WHEN 'INSERT' THEN 'TABLE new_rows' WHEN 'DELETE' THEN 'TABLE old_rows'
        ELSE 'TABLE old_rows UNION ALL TABLE new_rows'
    END;
    found_places jsonb;
    latest bigint;
BEGIN
    BEGIN
        EXECUTE format(
            'SELECT CASE WHEN count(*) < $1 THEN coalesce(jsonb_agg(p), ''[]'') END'
            ' FROM (SELECT DISTINCT %s FROM (%s) r LIMIT $1) p', TG_ARGV[0], changed
        ) INTO found_places USING most_places;
    EXCEPTION WHEN undefined_column OR undefined_function OR invalid_schema_name THEN
        found_places := NULL;  -- the table was altered by hand, which must not stop the edit
    END;
    PERFORM FROM fishway.source_tables WHERE table_name = source_table FOR UPDATE;
    INSERT INTO fishway.source_changes (table_name, version_before, places)
    SELECT table_name, version, found_places FROM fishway.source_tables WHERE table_name = source_table
    RETURNING change_id INTO latest;
    IF latest % 500 = 0 AND current_setting('transaction_isolation') = 'read committed' THEN
        DELETE FROM fishway.source_changes WHERE table_name = source_table AND change_id < latest - changes_kept;
    END IF;
    RETURN NULL;
END
$$;
