CREATE SCHEMA IF NOT EXISTS fishway;

-- Each pair of the province's groups of which the first drains through the second, loaded or not.
CREATE TABLE IF NOT EXISTS fishway.published_drainage (
    watershed_group_code text NOT NULL,
    drains_through text NOT NULL,
    PRIMARY KEY (watershed_group_code, drains_through)
);

-- The lowest point of each line by which one of the province's groups drains into another.
CREATE TABLE IF NOT EXISTS fishway.published_outlets (
    watershed_group_code text NOT NULL,
    wscode text NOT NULL,
    localcode text NOT NULL,
    blue_line_key integer NOT NULL,
    downstream_route_measure double precision NOT NULL,
    PRIMARY KEY (watershed_group_code, blue_line_key)
);

-- Groups fetched only as neighbours. Their own neighbours are not loaded, so they are not modelled.
CREATE TABLE IF NOT EXISTS fishway.context_groups (watershed_group_code text PRIMARY KEY);
