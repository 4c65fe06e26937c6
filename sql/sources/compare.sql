-- Rows are compared by a digest of their binary form, which tells apart the last bit of a float.
CREATE TEMP TABLE replaced AS
SELECT t.ctid AS place, md5(record_send(ROW({columns})))::uuid AS digest
FROM {table} t WHERE EXISTS (SELECT FROM staged s WHERE {staged_key} = {key})
UNION ALL
SELECT DISTINCT place, NULL::uuid FROM dropped;

CREATE TEMP TABLE fresh AS
SELECT md5(record_send(ROW({columns})))::uuid AS digest FROM incoming;

ANALYZE replaced, fresh;

CREATE TEMP TABLE stale AS
SELECT place FROM replaced r WHERE NOT EXISTS (SELECT FROM fresh f WHERE f.digest = r.digest);

DELETE FROM fresh f USING replaced r WHERE r.digest = f.digest;

ANALYZE stale, fresh;
