-- What `make fetch` has loaded: a row for each file or, where groups are loaded apart, for each group of it.
CREATE SCHEMA IF NOT EXISTS fishway;

CREATE TABLE IF NOT EXISTS fishway.downloads (
    table_name text NOT NULL,
    watershed_group_code text NOT NULL,  -- empty where the whole file was loaded
    url text NOT NULL,
    version text NOT NULL,
    sha256 text NOT NULL,
    size_bytes bigint NOT NULL,
    row_count bigint NOT NULL,  -- of the whole file
    loaded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (table_name, watershed_group_code)
);
