SET LOCAL extra_float_digits = 1;
INSERT INTO fishway.origin_rows (origin_id, key, cells, sheet, line, own_number)
SELECT origin_id, {key}, {as_cells}(t) - ARRAY['origin_id', 'sheet', 'line', 'own_number'], sheet, line, own_number
FROM staged t
