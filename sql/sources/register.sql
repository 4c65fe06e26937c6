DELETE FROM fishway.source_tables WHERE table_name = {qualified};
DELETE FROM fishway.source_notes WHERE table_name = {qualified};
INSERT INTO fishway.source_tables (table_name) VALUES ({qualified});
CREATE TRIGGER fishway_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
FOR EACH STATEMENT EXECUTE FUNCTION fishway.source_changed();
