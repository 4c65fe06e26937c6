# Known differences between a model and a reference. docs/comparison.md explains every key.
# A row beyond the tolerance takes the label of the first entry that fits it, or else UNEXPLAINED.
# Keep entries narrow: a wide one hides the next real fault.
format: 1
tolerance_pct: 2

differences:
  - label: STALE_SUBSURFACE_BARRIERS
    cause: >-
      bcfishpass's weekly run does not rebuild its subsurface-flow barriers, so its published result keeps some
      in the Seton group that control rows have removed. NewGraphEnvironment/link reports up to 250% more
      habitat there for this reason.
    bundles: bcfishpass
    references: bcfishpass
    groups: SETN
    diff_pct_min: 0
    diff_pct_max: 250

  - label: WIDER_REARING
    cause: The default bundle also rears fish in lakes, in wetlands and on streams that flow through wetlands.
    bundles: default
    references: [bcfishpass, "schema:fresh"]
    species: [bt, ch, co, st, wct]
    habitat_types: rearing
    diff_pct_min: 0
