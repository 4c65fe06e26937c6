-- Rows that still hold are left alone, so that an unchanged fetch writes nothing.
WITH traced AS (
    SELECT * FROM unnest(%(upper)s::text[], %(lower)s::text[])
),
withdrawn AS (
    DELETE FROM fishway.published_drainage
    WHERE (watershed_group_code, drains_through) NOT IN (TABLE traced)
)
INSERT INTO fishway.published_drainage
TABLE traced
ON CONFLICT DO NOTHING;
