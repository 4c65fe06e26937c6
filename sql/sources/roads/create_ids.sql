CREATE TABLE IF NOT EXISTS fishway.crossing_places (
    modelled_crossing_id integer PRIMARY KEY,
    x double precision NOT NULL,
    y double precision NOT NULL
);
COMMENT ON TABLE fishway.crossing_places IS
    'Where each modelled crossing last stood, so that one that comes back has its id, and no other takes it. Format 1.';
