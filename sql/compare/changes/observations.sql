SELECT blue_line_key, downstream_route_measure FROM bcfishobs.observations WHERE observation_key = ANY (%s)
