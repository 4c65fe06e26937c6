-- The rows of one table of roads or waters that touch some boxes. A pending road is not yet built.
SELECT {key} AS id, {kind}::text AS kind, nullif(trim({names}::text), '') AS name, geom
FROM {table} AS feature
WHERE geom && ANY (ARRAY[{boxes}]) AND {status}::text IS DISTINCT FROM 'PENDING'
