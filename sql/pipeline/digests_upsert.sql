-- In key order, so that two writers take their row locks in the same order.
INSERT INTO {schema}.input_digests
SELECT * FROM jsonb_to_recordset(%s) AS r (wsg text, input text, signal text, digests jsonb) ORDER BY 1, 2
ON CONFLICT (watershed_group_code, input) DO UPDATE SET signal = excluded.signal, digests = excluded.digests
WHERE (input_digests.signal, input_digests.digests) <> (excluded.signal, excluded.digests)
