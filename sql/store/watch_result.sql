-- Rows that are added show in the counts.
DROP TRIGGER IF EXISTS fishway_edited ON {table};
CREATE TRIGGER fishway_edited AFTER UPDATE OR DELETE ON {table}
FOR EACH ROW WHEN (current_setting('fishway.writing', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION {schema}.result_edited({stage});
