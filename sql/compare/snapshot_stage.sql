CREATE TEMPORARY TABLE staged (
    watershed_group_code text NOT NULL,
    blue_line_key int4 NOT NULL,
    downstream_route_measure float8 NOT NULL,
    upstream_route_measure float8 NOT NULL,
    {codes},
    -- NaN sorts above infinity, so this refuses it too.
    CONSTRAINT measures_rise_upstream CHECK (
        '-infinity' < downstream_route_measure
        AND downstream_route_measure <= upstream_route_measure
        AND upstream_route_measure < 'infinity'
    )
) ON COMMIT DROP
