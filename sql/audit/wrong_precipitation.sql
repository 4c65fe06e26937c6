SELECT wscode_ltree FROM {table} WHERE map_upstream NOT BETWEEN 100 AND 20000
