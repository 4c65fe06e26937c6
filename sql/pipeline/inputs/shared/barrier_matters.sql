(b.barrier_source = ANY (%(labelling_sources)s) OR b.attributes ->> 'effect' = 'labels' OR cardinality(b.blocks_species) > 0)
