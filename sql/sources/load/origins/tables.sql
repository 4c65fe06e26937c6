-- Where each source row came from. A source table holds the rows in force: for each key, those of the origin
-- that is highest in load_order among the origins that claim the key.
CREATE TABLE fishway.origins (
    origin_id integer PRIMARY KEY,
    table_name text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('file', 'former', 'earlier', 'sql', 'published', 'implied', 'derived')),
    origin text NOT NULL,
    load_order integer NOT NULL,
    loaded_at timestamptz NOT NULL DEFAULT now(),
    checksum text,
    stamp text,
    kept_groups text[] NOT NULL DEFAULT '{}'
);
COMMENT ON TABLE fishway.origins IS 'What has supplied rows to each source table. Format 1.';
COMMENT ON COLUMN fishway.origins.kind IS
    'former: rows kept from a file whose path holds another; earlier: loaded before origins were recorded';
COMMENT ON COLUMN fishway.origins.checksum IS 'Of the file on disk, which for a zipped file is its zip';
COMMENT ON COLUMN fishway.origins.stamp IS 'The size and time of that file';
COMMENT ON COLUMN fishway.origins.kept_groups IS 'Where the user chose to keep other rows beside this file''s';

-- In sorted arrays, which compress to a few bytes a key. A row for each would add a tenth to the province.
CREATE TABLE fishway.origin_keys (origin_id integer NOT NULL, keys bigint[] NOT NULL);
CREATE INDEX ON fishway.origin_keys (origin_id);
COMMENT ON TABLE fishway.origin_keys IS 'The keys that each origin claims: an id, or else a hash of the key columns';

CREATE TABLE fishway.origin_rows (
    origin_id integer NOT NULL,
    key bigint NOT NULL,
    cells jsonb,
    sheet text,
    line integer,
    own_number integer
);
CREATE INDEX ON fishway.origin_rows (origin_id, key);
COMMENT ON TABLE fishway.origin_rows IS
    'Every fix row, and every source row that was covered. A claim with no row here stands for the table''s own row.';
COMMENT ON COLUMN fishway.origin_rows.cells IS 'Null where the origin says that the key has no row';
COMMENT ON COLUMN fishway.origin_rows.own_number IS 'The number that a crossing has in its file';

CREATE TABLE fishway.sql_edits (
    table_name text NOT NULL,
    before jsonb,
    after jsonb,
    edited_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE fishway.sql_edits IS 'Rows written in SQL since the table''s last load, which gives them an origin';

CREATE TABLE fishway.excluded_records (
    observation_key text PRIMARY KEY,
    species_code text,
    observation_date date,
    blue_line_key integer,
    downstream_route_measure double precision,
    twins text[] NOT NULL,
    followed_to text
);
COMMENT ON TABLE fishway.excluded_records IS 'The record that each exclusion named, so that it is known under a new key';
COMMENT ON COLUMN fishway.excluded_records.twins IS 'Other records that had the same species, date and place';

-- The planner takes unnest to give ten rows, and would loop over the province.
CREATE FUNCTION fishway.keys_in(keys bigint[]) RETURNS SETOF bigint
LANGUAGE plpgsql IMMUTABLE ROWS 10000 AS 'BEGIN RETURN QUERY SELECT unnest(keys); END';

-- In FROM, the function could be run again for each row of a table that the view is joined to.
CREATE VIEW fishway.claims AS
SELECT o.table_name, o.origin_id, o.kind, o.load_order, fishway.keys_in(k.keys) AS key
FROM fishway.origins o
JOIN fishway.origin_keys k USING (origin_id);

-- A row as JSON that jsonb_populate_record turns back to the last bit. GeoJSON would drop M and round the rest.
CREATE FUNCTION fishway.cells(source_row anyelement) RETURNS jsonb
LANGUAGE plpgsql STABLE SET extra_float_digits = 1 AS $$
DECLARE
    result jsonb := to_jsonb(jsonb_populate_record(source_row, '{"geom": null}'));
BEGIN
    IF result ? 'geom' THEN
        RETURN result || jsonb_build_object('geom', source_row.geom::text);
    END IF;
    RETURN result;
END
$$;

CREATE FUNCTION fishway.forget_origins(source_table text) RETURNS void LANGUAGE sql AS $$
    WITH gone AS (DELETE FROM fishway.origins WHERE table_name = source_table RETURNING origin_id),
    keys AS (DELETE FROM fishway.origin_keys WHERE origin_id IN (SELECT origin_id FROM gone)),
    edits AS (DELETE FROM fishway.sql_edits WHERE table_name = source_table)
    DELETE FROM fishway.origin_rows WHERE origin_id IN (SELECT origin_id FROM gone)
$$;

-- SECURITY DEFINER, so that whoever may edit a source table needs no rights on these tables.
CREATE FUNCTION fishway.source_edited() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source_table text := TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM fishway.forget_origins(source_table);
    ELSIF TG_OP = 'INSERT' THEN
        INSERT INTO fishway.sql_edits VALUES (source_table, NULL, fishway.cells(NEW));
    ELSIF TG_OP = 'UPDATE' THEN
        INSERT INTO fishway.sql_edits VALUES (source_table, fishway.cells(OLD), fishway.cells(NEW));
    ELSE
        INSERT INTO fishway.sql_edits VALUES (source_table, fishway.cells(OLD), NULL);
    END IF;
    RETURN NULL;
END
$$;

-- Each row of a fix table with its file and line, and besides them the rows that are covered.
-- Rows are matched by content, so the answer is right straight after an edit in SQL.
-- For only some keys, give them, and the addresses of the table's rows that have them.
CREATE FUNCTION fishway.fix_rows(source_table text, keys bigint[] DEFAULT NULL, addresses tid[] DEFAULT NULL)
RETURNS TABLE (
    origin_kind text, origin text, sheet text, line integer, loaded_at timestamptz, in_force boolean,
    covered_by text, cells jsonb
)
LANGUAGE plpgsql STABLE SET extra_float_digits = 1 AS $$
DECLARE
    loaded_columns text[] := (
        SELECT items FROM fishway.source_notes WHERE table_name = source_table AND subject = 'columns'
    );
    added_columns text[] := ARRAY(
        SELECT attname::text FROM pg_attribute
        WHERE attrelid = to_regclass(source_table) AND attnum > 0 AND attname <> ALL (loaded_columns)
    );
BEGIN
    IF loaded_columns IS NULL OR to_regclass(source_table) IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY EXECUTE format($query$
        WITH claimed AS (
            SELECT CASE WHEN o.kind IN ('former', 'earlier') THEN 'file' ELSE o.kind END AS kind,
                o.origin, r.sheet, r.line, o.loaded_at, r.cells, jsonb_strip_nulls(r.cells - $2) AS content,
                rank() OVER by_key = 1 AS is_top,
                first_value(CASE WHEN o.kind <> 'sql' THEN concat_ws(', line ', r.sheet, r.line) END) OVER by_key AS top
            FROM fishway.origins o
            JOIN fishway.origin_rows r USING (origin_id)
            WHERE o.table_name = $1 AND ($3 IS NULL OR r.key = ANY ($3))
            WINDOW by_key AS (PARTITION BY r.key ORDER BY o.load_order DESC, o.origin_id DESC)
        ),
        stored AS (
            SELECT cells, jsonb_strip_nulls(cells - $2) AS content
            FROM (SELECT %s(t) AS cells FROM %s t WHERE $4 IS NULL OR t.ctid = ANY ($4) OFFSET 0) s
        )
        SELECT coalesce(c.kind, 'sql'), c.origin, c.sheet, c.line, c.loaded_at, s.cells IS NOT NULL,
            CASE WHEN s.cells IS NULL THEN coalesce(CASE WHEN NOT c.is_top THEN c.top END, 'an edit in SQL') END,
            coalesce(s.cells, c.cells)
        FROM (SELECT * FROM claimed WHERE kind <> 'sql' AND cells IS NOT NULL) c
        FULL JOIN stored s ON s.content = CASE WHEN c.is_top THEN c.content END
    $query$, CASE WHEN 'geom' = ANY (loaded_columns) THEN 'fishway.cells' ELSE 'to_jsonb' END, to_regclass(source_table))
    USING source_table, added_columns, keys, addresses;
END
$$;
