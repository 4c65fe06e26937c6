# What plans and lists of sites assume. Changing it reruns no model.

# The chance that a crossing which nobody has visited is no barrier. Of 191 first visits in the Bulkley and
# Morice in 2021 (New Graph Environment), 97 found none. It is applied only on the Freshwater Atlas.
chance_passable: 0.5
chance_passable_source: about half of first visits in the Bulkley and Morice in 2021 found no barrier

# With at least this many assessments in the model, their own share takes the place of that chance.
enough_assessments: 30

# Stream counts as gentle up to this gradient, in percent. It should be one of the bundle's totals.slope_classes.
gentle_gradient_pct: 5
