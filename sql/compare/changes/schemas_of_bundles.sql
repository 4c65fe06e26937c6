-- Every output schema that this role may read.
SELECT table_schema::text FROM information_schema.tables WHERE table_name = 'wsg_state' ORDER BY 1
