INSERT INTO {table} ({columns})
SELECT * FROM incoming WHERE md5(record_send(ROW({columns})))::uuid IN (SELECT digest FROM fresh)
{order}
