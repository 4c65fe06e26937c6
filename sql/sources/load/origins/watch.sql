CREATE TRIGGER fishway_edit AFTER INSERT OR UPDATE OR DELETE ON {table}
FOR EACH ROW WHEN (current_setting('fishway.loading', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION fishway.source_edited();
CREATE TRIGGER fishway_truncate AFTER TRUNCATE ON {table}
FOR EACH STATEMENT EXECUTE FUNCTION fishway.source_edited();
