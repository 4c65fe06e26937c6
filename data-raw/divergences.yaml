# Known differences between a model and a reference. docs/comparison.md explains every key.
# A row beyond the tolerance takes the label of the first entry that fits it, or else UNEXPLAINED.
# What a correction explains needs no entry: the comparison finds that itself.
# Keep entries narrow: a wide one hides the next real fault.
format: 1
tolerance_pct: 2

differences:
  - label: STALE_SUBSURFACE_BARRIERS
    cause: >-
      bcfishpass's weekly run does not rebuild its subsurface-flow barriers, so its published result keeps some
      in the Seton group that control rows have removed. NewGraphEnvironment/link reports up to 250% more
      habitat there for this reason.
    bundles: [bcfishpass, standard]
    references: bcfishpass
    groups: SETN
    diff_pct_min: 0
    diff_pct_max: 250

  # The default bundle departs from bcfishpass on purpose. The limits are judgements of what is plausible.
  - label: REARING_RULES
    cause: >-
      The default bundle also rears fish in lakes and wetlands that are large enough, but does not rear bull
      trout on every kind of line.
    bundles: default
    references: &bcfishpass [bcfishpass, "schema:fresh"]
    species: [bt, ch, co, st, wct]
    habitat_types: rearing
    agreement_pct_min: 60

  - label: REARING_IN_CODES
    cause: The default bundle's rearing rules move reaches between ACCESS and REAR.
    bundles: default
    references: *bcfishpass
    species: [bt, ch, co, st, wct, salmon]
    habitat_types: mapping_code
    agreement_pct_min: 85

  - label: SOCKEYE_ABOVE_LAKES
    cause: The default bundle lets sockeye spawn anywhere above a nursery lake, not only where habitat touches it.
    bundles: default
    references: *bcfishpass
    species: sk
    habitat_types: spawning
    diff_pct_min: 0
