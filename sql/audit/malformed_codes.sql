SELECT linear_feature_id FROM {table}
WHERE wscode_ltree::text NOT LIKE '999%'
    AND NOT (wscode_ltree::ltree @> localcode_ltree::ltree
        AND nlevel(localcode_ltree::ltree) <= nlevel(wscode_ltree::ltree) + 1)
