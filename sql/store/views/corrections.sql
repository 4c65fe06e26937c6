CREATE VIEW {schema}.corrections_vw AS
SELECT source_table, origin, place, line, watershed_group_code, subject, effect, fate, cause, cure
FROM {schema}.correction_fates;
