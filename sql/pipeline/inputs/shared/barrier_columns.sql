-- Only what the model uses, so that a change in why a barrier was lifted does not run a model again.
b.barrier_id, b.barrier_source, b.barrier_subtype, b.passability, b.blocks_species, b.linear_feature_id,
b.blue_line_key, coalesce(b.watershed_key, b.blue_line_key) AS watershed_key, b.downstream_route_measure,
b.wscode_ltree::text, b.localcode_ltree::text, b.watershed_group_code,
CASE WHEN b.barrier_source IN ('PSCIS', 'CABD') OR b.attributes ? 'source_table' THEN (b.attributes - 'name')::text END AS attributes
