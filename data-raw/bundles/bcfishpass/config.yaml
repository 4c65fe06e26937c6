# bcfishpass's model cell for cell: the standard rules with its defects switched on.
# data-raw/corrections.yaml says what each of these does.
name: bcfishpass
extends: standard
schema: fresh

species:
  bt: {spawning: {mined_and_modelled_code: -4}}
  co: {rearing: {known_counts_as_modelled: true}}
  st: {observed_as: sk}
  wct: {spawning: {ignores_barriers_by_discharge: true}}

access_models:
  ct_dv_rb:
    barriers_only_in_groups: [ATNA, BELA, COWN, KHTZ, KITL, KLIN, KTSU, LDEN, LRDO, NASC, NECL, NIEL, OWIK, UDEN]

observation_aliases: null
structures: {same_crossing_m: null}
pscis: {no_culverts_on: null}

quirks:
  dams_ignore_fixes: true
  control_rows_keep_falls: true
  barriers_sharing_an_id_are_lifted_together: true
  gentle_class_displaces_steep: true
  side_channel_barriers_block_main_flow: true
  side_channel_repairs_mark_main_flow: true
  culvert_fix_deletes_crossing: true
  long_ids_match_nothing: true
  unknown_structure_deletes_crossing: true
  unknown_status_is_kept: true
  shared_link_drops_assessment: true
  link_hides_later_assessment: true
  broken_link_drops_assessment: true
  upstream_species_need_own_observation: true
  blank_discharge_limits_fail: true
  blank_maximum_fails: true
  habitat_off_its_line_lifts_nothing: true
  overruled_habitat_lifts_barriers: true
  waterbodies_count_twice: true
  totals_count_unreachable_habitat: true
  below_barriers_is_a_difference: true
  some_totals_are_unfilled: true
  below_barriers_subtracts: {ct_dv_rb_network_km: bt_network_km}
  totals_left_at_zero:
    bt_belowupstrbarriers_slopeclass03_waterbodies_km: unless_subtracted
    st_belowupstrbarriers_slopeclass03_waterbodies_km: always
    wct_belowupstrbarriers_slopeclass03_waterbodies_km: always
