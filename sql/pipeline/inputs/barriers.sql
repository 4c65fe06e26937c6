SELECT b.watershed_group_code AS wsg, {barrier_columns}
FROM {schema}.barriers b
WHERE b.watershed_group_code = ANY (%(wsgs)s) AND (b.barrier_source = ANY (%(built_sources)s) OR b.attributes ? 'source_table')
    AND {barrier_matters}
