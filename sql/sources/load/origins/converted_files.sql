CREATE TABLE IF NOT EXISTS fishway.converted_files (
    origin text NOT NULL,
    target text NOT NULL,
    variable text NOT NULL,
    path text NOT NULL,
    checksum text NOT NULL,
    stamp text NOT NULL
);
COMMENT ON TABLE fishway.converted_files IS
    'The files that make import and make crossings read, so that make status can say when one has changed. Format 1.';
