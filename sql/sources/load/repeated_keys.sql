SELECT {column} FROM staged t GROUP BY 1 HAVING count({counted}) > 1 ORDER BY 1 LIMIT 5
