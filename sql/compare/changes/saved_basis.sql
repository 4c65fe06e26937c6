SELECT basis FROM {schema}.snapshot_basis
