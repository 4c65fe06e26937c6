DELETE FROM {table} t USING stale WHERE t.ctid = stale.place
