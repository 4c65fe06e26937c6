SELECT wscode_ltree FROM {table} t WHERE map_upstream NOT BETWEEN 100 AND 20000
