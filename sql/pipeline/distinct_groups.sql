-- One index probe for each group, where DISTINCT would read every row.
WITH RECURSIVE found (code) AS (
    SELECT min(watershed_group_code) FROM {table} t
    UNION ALL
    SELECT (SELECT min(watershed_group_code) FROM {table} t WHERE watershed_group_code > code)
    FROM found WHERE code IS NOT NULL
)
SELECT code FROM found WHERE code IS NOT NULL
