CREATE TABLE {table} (
    {key} text NOT NULL,
    barrier_type text,
    barrier_name text,
    linear_feature_id bigint,
    blue_line_key integer,
    watershed_key integer,
    downstream_route_measure double precision,
    wscode_ltree ltree,
    localcode_ltree ltree,
    watershed_group_code text,
    geom geometry(Point, {srid}),
    -- bcfishpass's ids are whole metres, which two groups can share at their boundary.
    PRIMARY KEY ({key}, watershed_group_code)
);
COMMENT ON TABLE {table} IS {mark};
