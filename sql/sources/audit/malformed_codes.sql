SELECT linear_feature_id FROM {table} t
WHERE NOT wscode_ltree <@ '999'
    AND NOT (wscode_ltree @> localcode_ltree
        AND nlevel(localcode_ltree) <= nlevel(wscode_ltree) + 1)
