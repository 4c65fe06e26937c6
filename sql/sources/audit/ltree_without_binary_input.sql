-- pg_upgrade keeps an extension at its old version, and ltree gained binary input in 1.2.
SELECT e.extversion
FROM pg_extension e
JOIN pg_type t ON t.typnamespace = e.extnamespace AND t.typname = 'ltree'
WHERE e.extname = 'ltree' AND t.typreceive::oid = 0;
