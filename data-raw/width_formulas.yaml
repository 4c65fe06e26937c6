# Channel width in metres = factor × A^area × P^precipitation × Q^discharge, with A the drainage area in km²,
# P the precipitation in mm a year times `precipitation_scale`, and Q the mean discharge in m³/s.
thorley: {factor: 1.359518, area: 0.4577882, precipitation: 0.4577882, precipitation_scale: 0.001}  # British Columbia
beechie: {factor: 0.177, area: 0.397, precipitation: 0.453, precipitation_scale: 0.1}  # the Columbia basin
bieger: {factor: 2.70, area: 0.352}  # the United States
moody: {factor: 7.2, discharge: 0.5}  # the world
