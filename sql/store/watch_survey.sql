DROP TRIGGER IF EXISTS fishway_edited ON {table};
CREATE TRIGGER fishway_edited AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
FOR EACH STATEMENT EXECUTE FUNCTION {schema}.survey_edited();
ALTER TABLE {table} ENABLE ALWAYS TRIGGER fishway_edited;
UPDATE {schema}.schema_version SET survey_signal = NULL, observations_signal = NULL;
