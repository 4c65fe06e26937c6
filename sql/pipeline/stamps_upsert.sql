-- In key order, so that two writers take their row locks in the same order.
INSERT INTO {schema}.source_stamps
SELECT * FROM jsonb_to_recordset(%s) AS r (table_name text, signal text, everywhere text, own jsonb, near jsonb) ORDER BY 1
ON CONFLICT (table_name) DO UPDATE
SET signal = excluded.signal, everywhere = excluded.everywhere, own = excluded.own, near = excluded.near
