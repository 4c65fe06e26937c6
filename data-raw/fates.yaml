# What can become of a user's own row. The queries in sql/sources/corrections/ choose the fate, and give the {values}.
# effect: none, surprising, or waiting for its group. A fate that `needs_model: false` holds whatever was modelled.
# One that `is_minor` does little harm, so it is printed only when it is new, and after the others.
covered:
  effect: none
  needs_model: false
  cause: it is overruled by {covered_by}
  cure: Remove one of the two
group_not_loaded:
  effect: waiting
  needs_model: false
  cause: the streams of {wsg} are not loaded
  cure: "Run: make fetch WSGS={wsg}"
group_not_run:
  effect: none
  cause: it lies in {wsg}, which is not a run group
  cure: Give {wsg} a row in parameters_habitat_method
group_not_current:
  effect: waiting
  cause: "{wsg} has not been modelled from the sources as they are"
  cure: "Run: make dispatch WSGS={wsg}"
no_such_record:
  effect: none
  needs_model: false
  cause: no loaded {record} has that id
  cure: Correct the id, or load the {record}
not_an_assessment:
  effect: none
  needs_model: false
  cause: that is the id of a modelled crossing or of one of your own, not of one that has been assessed
  cure: Correct such a crossing in user_modelled_crossing_fixes or user_crossings_misc
no_such_line:
  effect: none
  needs_model: false
  cause: no loaded stream has the blue_line_key {blue_line_key}
  cure: Correct the key, or load its group
off_its_line:
  effect: none
  needs_model: false
  cause: it is off its line, which is loaded from {measure_min:.1f} to {measure_max:.1f} m
  cure: Correct the measure, or load the rest of the line
says_nothing:
  is_minor: true
  effect: none
  needs_model: false
  cause: it has no value for {blank}
  cure: Give one, or remove the row
unknown_word:
  effect: none
  needs_model: false
  cause: '"{word}" is not {words}'
  cure: Correct it
not_copied:
  effect: none
  needs_model: false
  cause: it is not in bcfishobs.observations, which the model reads
  cure: Put it in a file of user_observations, and load that
excluded:
  effect: none
  needs_model: false
  cause: a row of {other} leaves the record out
  cure: Remove one of the two rows
species_absent:
  effect: none
  cause: "{species_code} is not flagged in {wsg}"
  cure: Flag it in wsg_species_presence, or correct the species
thresholds_not_read:
  effect: none
  needs_model: false
  cause: the bundle {bundle} has thresholds of its own
  cure: "Put them in the bundle's thresholds, or set use_source_thresholds: true"
thresholds_without_rules:
  is_minor: true
  effect: none
  needs_model: false
  cause: the bundle {bundle} has no habitat rules for {species_code}
  cure: Use a bundle that has, or remove the row
unmodelled_feature:
  effect: none
  cause: the stream there is left out of the model, being cut off from the network or only a connector
  cure: Move the row to the mapped stream that fish use
same_place:
  effect: none
  cause: another barrier or crossing has the same place, and was kept instead
  cure: Correct that one, or move this one by a metre or more
contradicted:
  effect: none
  cause: another row for the same thing says otherwise, and wins
  cure: Remove one of the two
defect:
  effect: none
  cause: "the bundle {bundle} does as bcfishpass does. {defect_text}"
  cure: Use the standard bundle
source_ignored:
  effect: none
  cause: the bundle {bundle} ignores the source {barrier_source}
  cure: Give it a role under barrier_sources
stops_no_species:
  effect: none
  cause: it stops no species that the bundle {bundle} models in {wsg}
  cure: Correct blocks_species, or the group's row in wsg_species_presence
on_side_channel:
  effect: surprising
  cause: it is on a side channel, which fish can pass by
  cure: If it spans the stream, give the blue_line_key of the main flow
blank_is_passable:
  effect: surprising
  cause: barrier_ind is blank, so it counts as passable
  cure: Give t or f
no_barrier_on_line:
  effect: none
  cause: its line has no natural barrier to control
  cure: Correct the blue_line_key; to add a barrier, use user_barriers_definite
misses_its_barrier:
  effect: none
  cause: the nearest barrier, {other} at {other_measure:.1f} m, is {distance_m:.1f} m away
  cure: If that is the one, give the measure {other_measure:.1f}; to add a barrier, use user_barriers_definite
definite_barrier_stays:
  effect: none
  cause: the barrier there is a definite one, which no control row clears
  cure: Remove it from user_barriers_definite
cleared_by_control:
  effect: none
  cause: a control row calls it passable
  cure: Remove that row from user_barriers_definite_control
lifted_by_fish:
  effect: surprising
  cause: fish or known habitat above it show that it does not stop {lifted_for}
  cure: If it stops every fish, add it to user_barriers_definite
replaced_by_assessment:
  effect: none
  cause: assessment {other} has taken the crossing's place
  cure: Give the status of {other} in user_pscis_barrier_status
replaced_by_own_crossing:
  effect: none
  cause: crossing {other} of user_crossings_misc gives the status there
  cure: Correct that row instead
crossing_not_placed:
  effect: none
  cause: it is off the connected streams, or another structure has the same place
  cure: Add it at its position, in user_crossings_misc or cabd_additions
structure_far_from_streams:
  effect: none
  cause: the {record} is {distance_m:,.0f} m from the nearest loaded stream, too far to be placed
  cure: Name its stream in cabd_blkey_xref
joins_assessment:
  effect: surprising
  cause: it is beside PSCIS assessment {other}, which takes its status; they are one crossing, {crossing}
  cure: If they are two structures, move it further off
assessment_keeps_status:
  effect: none
  cause: it is beside PSCIS assessment {other}, which keeps the status {word}
  cure: Give the status of {other} in user_pscis_barrier_status or, if they are two structures, move it further off
replaces_modelled_crossing:
  effect: surprising
  cause: it is beside modelled crossing {other}, and replaces it; they are one crossing, {crossing}
  cure: If they are two structures, move it further off
no_such_crossing:
  effect: none
  cause: the model has no crossing with that id
  cure: Give the aggregated_crossings_id that crossings_vw has
not_on_side_channel:
  effect: none
  cause: the crossing is on the main flow, and needs no start point
  cure: Correct the id, or remove the row
broken_link:
  effect: none
  needs_model: false
  cause: no {other} is loaded
  cure: Correct the id, or load its group
link_shared:
  effect: surprising
  cause: another assessment is linked to {other} too, so they are two crossings on its stream
  cure: If they are one structure, leave the older out by a link with both ids blank
moved_far:
  effect: surprising
  cause: it moves the {record} {distance_m:,.0f} m, to {other}
  cure: Check that id
habitat_of_absent_species:
  effect: surprising
  cause: "{species_code} is not flagged in {wsg}, so the row can only lift barriers"
  cure: Flag it in wsg_species_presence, or correct the species
covers_no_segment:
  effect: surprising
  cause: it covers no whole segment of modelled stream, so it can only lift barriers
  cure: Lengthen it, or correct its line
habitat_not_modelled:
  effect: surprising
  cause: the bundle {bundle} has no such habitat for {species_code}, so the row can only lift barriers
  cure: Use a bundle that models it, or correct the species
overruled:
  effect: none
  cause: another row gives the same stretch a lower code, which wins
  cure: Remove or shorten one of the two
partly_overruled:
  effect: surprising
  cause: another row gives part of the stretch a lower code, which wins there
  cure: If that is not meant, shorten one of the two
habitat_unreachable:
  effect: surprising
  cause: it lies above a barrier to {species_code}, so no plan counts it
  cure: If fish pass, clear or remove the barrier; make explain shows which it is
runs_past_its_line:
  is_minor: true
  effect: surprising
  cause: it runs past the end of its line, at {measure_max:.1f} m
  cure: Correct the measure, or load the rest of the line

# Why an assessment was not placed.
no_stream:
  effect: none
  cause: the assessment was not placed, since the nearest stream is {distance_m:,.0f} m away
  cure: &link Name its stream in pscis_modelledcrossings_streams_xref
culvert_on_river:
  effect: none
  cause: the assessment was not placed, since it is a culvert and the stream {distance_m:,.0f} m away is a large river
  cure: If it is on a mapped stream, name that in pscis_modelledcrossings_streams_xref
implausible:
  effect: none
  cause: >-
    the assessment was not placed, since its name or width does not fit the stream {distance_m:,.0f} m away,
    or another assessment is nearer to the crossing there
  cure: *link
duplicate:
  effect: none
  cause: the assessment was not placed, since assessment {other} is at the same spot
  cure: If they are two structures, name this one's stream in pscis_modelledcrossings_streams_xref
dropped_by_link:
  effect: none
  cause: the assessment was not placed, since its row in pscis_modelledcrossings_streams_xref names no loaded stream
  cure: If it should count, correct or remove that row
not_placed:
  effect: none
  cause: the assessment was not placed, since another has the same place or the same link
  cure: *link

# Crews' visits, and tracked structures.
zone_corrected:
  effect: surprising
  cause: its UTM zone is wrong, and it was put in the zone where its id or reference says that it is
  cure: Correct the zone
wrong_zone:
  effect: none
  needs_model: false
  cause: its UTM zone looks wrong, since in another zone it would lie among the other visits or on a loaded stream
  cure: Correct the zone or, if it is right, give longitude and latitude too
far_from_its_id:
  effect: surprising
  cause: PSCIS crossing {stream_crossing_id} is {apart_m:,.0f} m away, so it was tied to the crossing at its coordinates
  cure: Correct the id or the coordinates
far_from_its_reference:
  effect: surprising
  cause: modelled crossing {crew_reference} is {apart_m:,.0f} m away, so it was tied to the crossing at its coordinates
  cure: Correct the reference or the coordinates
far_from_its_id_and_any_crossing:
  effect: none
  cause: PSCIS crossing {stream_crossing_id} is {apart_m:,.0f} m away, and no crossing is at its coordinates
  cure: Correct the id or the coordinates
far_from_its_reference_and_any_crossing:
  effect: none
  cause: modelled crossing {crew_reference} is {apart_m:,.0f} m away, and no crossing is at its coordinates
  cure: Correct the coordinates or, for a new site, give a reference that is no crossing's id
visit_without_place:
  effect: none
  needs_model: false
  cause: it has no coordinates, and no loaded crossing has its id or reference
  cure: Give its coordinates
visit_not_placed:
  effect: none
  cause: the stream {distance_m:,.0f} m away does not fit its name or width, or is too large for a culvert
  cure: Give the id of its modelled crossing as its reference, or correct its coordinates
visit_outside:
  effect: waiting
  needs_model: false
  cause: it is outside the loaded streams
  cure: Load its watershed group, or correct its coordinates
not_in_the_model:
  effect: waiting
  needs_model: false
  cause: no modelled group has a crossing with its id
  cure: If it still stands, model its watershed group or correct the id
