# The defects of bcfishpass that the standard bundle corrects.
# `keys` are the settings that the bcfishpass bundle changes to switch one on. `changes` is what it can alter.
resident_barriers:
  defect: Cutthroat, Dolly Varden and rainbow have barriers in 14 groups only, and pass every falls elsewhere.
  keys: [access_models.ct_dv_rb.barriers_only_in_groups]
  changes: [access]
passable_falls:
  defect: A control row that calls a falls passable does not clear it.
  keys: [quirks.control_rows_keep_falls]
  changes: [access]
side_channel_barriers:
  defect: A falls or definite barrier on a side channel blocks the river above.
  keys: [quirks.side_channel_barriers_block_main_flow]
  changes: [access]
displaced_gradient_barriers:
  defect: A gradient barrier is lost if a gentler slope starts just below it, in the same whole metre.
  keys: [quirks.gentle_class_displaces_steep]
  changes: [access]
pooled_observations:
  defect: Two barriers in one whole metre count the same fish twice towards being lifted.
  keys: [quirks.barriers_sharing_an_id_are_lifted_together]
  changes: [access]
cutthroat_observations:
  defect: Observations of CCT, ACT and CT/RB are lost, instead of counting as cutthroat.
  keys: [observation_aliases]
  changes: [access, observed]
habitat_off_its_line:
  defect: Known habitat lifts no barrier if it ends past its line or its group, and is misread if its ends are swapped.
  keys: [quirks.habitat_off_its_line_lifts_nothing]
  changes: [access, habitat]
overruled_habitat:
  defect: Known habitat lifts barriers even where another row says that it is not habitat.
  keys: [quirks.overruled_habitat_lifts_barriers]
  changes: [access]
habitat_without_discharge_limits:
  defect: In a group modelled by discharge, bull trout have no habitat, because they have limits for width only.
  keys: [quirks.blank_discharge_limits_fail]
  changes: [habitat]
minimum_without_maximum:
  defect: A species with a minimum width or discharge, but no maximum, has no habitat.
  keys: [quirks.blank_maximum_fails]
  changes: [habitat]
westslope_above_barriers:
  defect: In a group modelled by discharge, westslope cutthroat spawn above barriers.
  keys: [species.wct.spawning.ignores_barriers_by_discharge]
  changes: [habitat]
known_habitat_codes:
  defect: Known coho rearing is always coded as modelled too, and mined bull trout spawning never is.
  keys: [species.co.rearing.known_counts_as_modelled, species.bt.spawning.mined_and_modelled_code]
  changes: [codes]
steelhead_observations:
  defect: Steelhead access is marked observed by sockeye, not by steelhead.
  keys: [species.st.observed_as]
  changes: [observed]
observations_in_groups_above:
  defect: Fish seen in a group above mark access as observed only below an observation in the segment's own group.
  keys: [quirks.upstream_species_need_own_observation]
  changes: [observed]
dam_fixes:
  defect: Added dams, and updates to a dam's passability, are ignored.
  keys: [quirks.dams_ignore_fixes]
  changes: [structures]
confirmed_culverts:
  defect: A fix that confirms a culvert with CBS, or has an unknown word, deletes the crossing.
  keys: [quirks.culvert_fix_deletes_crossing, quirks.unknown_structure_deletes_crossing]
  changes: [structures]
long_ids:
  defect: A fix or link that gives a modelled crossing's id as the results print it matches nothing.
  keys: [quirks.long_ids_match_nothing]
  changes: [structures]
linked_assessments:
  defect: An assessment vanishes if another is linked to the same crossing, or if its link names one that is gone.
  keys: [quirks.shared_link_drops_assessment, quirks.link_hides_later_assessment, quirks.broken_link_drops_assessment]
  changes: [structures]
culverts_on_rivers:
  defect: A culvert on an unmapped creek is put on the large river beside it, and blocks that.
  keys: [pscis.no_culverts_on]
  changes: [structures]
doubled_crossings:
  defect: A crew's own point beside a mapped crossing makes a second crossing.
  keys: [structures.same_crossing_m]
  changes: [structures]
unknown_status:
  defect: A crossing's status that is blank or in other words is kept as it is, instead of being read or called UNKNOWN.
  keys: [quirks.unknown_status_is_kept]
  changes: [structures]
side_channel_repairs:
  defect: A repaired crossing on a side channel marks the river above as REMEDIATED.
  keys: [quirks.side_channel_repairs_mark_main_flow]
  changes: [structures]
waterbody_areas:
  defect: A lake or wetland with a barrier in it is counted twice.
  keys: [quirks.waterbodies_count_twice]
  changes: [totals]
unreachable_habitat_in_totals:
  defect: Habitat totals count known habitat that the species cannot reach, or in a group where it is absent.
  keys: [quirks.totals_count_unreachable_habitat]
  changes: [totals]
totals_to_next_barriers:
  defect: Totals up to the next barriers are differences, which can be negative or count a stream twice.
  keys: [quirks.below_barriers_is_a_difference]
  changes: [totals]
unfilled_totals:
  defect: Some totals and lists are unfilled, left at zero, or subtract another model's column.
  keys: [quirks.some_totals_are_unfilled, quirks.below_barriers_subtracts, quirks.totals_left_at_zero]
  changes: [totals]
