(b.barrier_source = ANY (%(labelling_sources)s) OR cardinality(b.blocks_species) > 0)
