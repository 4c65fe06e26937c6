INSERT INTO fishway.source_tables (table_name) VALUES ({qualified});
CREATE TRIGGER fishway_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
FOR EACH STATEMENT EXECUTE FUNCTION fishway.source_changed();
