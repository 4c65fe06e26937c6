-- NOT IN is always hashed at a fix file's size. The planner cannot estimate these keys, and may loop over them.
SELECT t.ctid AS place, t.* FROM {table} t WHERE {key} NOT IN (SELECT {staged_key} FROM staged s)
