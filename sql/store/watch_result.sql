-- ALWAYS, so that they fire under session_replication_role too. What happened while they were off is unknown.
DROP TRIGGER IF EXISTS fishway_edited ON {table};
DROP TRIGGER IF EXISTS fishway_edited_insert ON {table};
DROP TRIGGER IF EXISTS fishway_edited_truncate ON {table};
CREATE TRIGGER fishway_edited AFTER UPDATE OR DELETE ON {table}
FOR EACH ROW WHEN (current_setting('fishway.writing', true) IS DISTINCT FROM 'on' AND {was_built})
EXECUTE FUNCTION {schema}.result_edited({stage});
CREATE TRIGGER fishway_edited_insert AFTER INSERT ON {table}
FOR EACH ROW WHEN (current_setting('fishway.writing', true) IS DISTINCT FROM 'on' AND {is_built})
EXECUTE FUNCTION {schema}.result_edited({stage});
CREATE TRIGGER fishway_edited_truncate AFTER TRUNCATE ON {table}
FOR EACH STATEMENT EXECUTE FUNCTION {schema}.result_edited({stage});
ALTER TABLE {table}
    ENABLE ALWAYS TRIGGER fishway_edited, ENABLE ALWAYS TRIGGER fishway_edited_insert,
    ENABLE ALWAYS TRIGGER fishway_edited_truncate;
UPDATE {schema}.wsg_state SET edited_table = {table_name} WHERE stage = {stage} AND edited_table IS NULL;
