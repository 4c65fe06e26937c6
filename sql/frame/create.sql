CREATE SCHEMA IF NOT EXISTS fishway;

CREATE TABLE IF NOT EXISTS fishway.network (
    name text NOT NULL,
    srid integer NOT NULL,
    west float8 NOT NULL,
    south float8 NOT NULL,
    east float8 NOT NULL,
    north float8 NOT NULL,
    credit text NOT NULL,
    is_atlas boolean NOT NULL,
    has_gradients boolean NOT NULL,
    has_widths boolean NOT NULL,
    has_discharge boolean NOT NULL
);

-- A database holds one network.
CREATE UNIQUE INDEX IF NOT EXISTS network_has_one_row ON fishway.network ((true));
