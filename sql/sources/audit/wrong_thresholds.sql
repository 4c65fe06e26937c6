SELECT species_code FROM {table} t
WHERE greatest(spawn_gradient_max, rear_gradient_max) >= 1
    OR spawn_channel_width_min > spawn_channel_width_max OR spawn_mad_min > spawn_mad_max
    OR rear_channel_width_min > rear_channel_width_max OR rear_mad_min > rear_mad_max
