# The wider habitat rules of NewGraphEnvironment/link's default bundle.
name: default
extends: standard
schema: fresh_default
use_source_thresholds: false

channels:
  stream: [{edge_types: [1000, 1100, 2000, 2300]}]
  river: [{waterbody: [R]}]
  single_line: [{edge_types: [1000, 1100]}]

species:
  bt:
    spawning: {discharge: open}
    rearing:
      rules:
        - &stream {channel: stream}
        - &river {channel: river, river_skips_min_width: true}
        - &wetland_flow {channel: wetland_flow, gradient: false, size: false}
        - &wetland {channel: single_line, wetland_ha_min: 1, gradient: false, size: false}
        - &lake {channel: single_line, lake_ha_min: 10, gradient: false, size: false}
  ch:
    rearing:
      rules: [*stream, *river, *wetland_flow, *wetland, {<<: *lake, lake_ha_min: 100}]
      below_known_spawning: true
  co:
    rearing:
      rules: [*stream, *river, *wetland_flow, {<<: *wetland, wetland_ha_min: 0.5}, {<<: *lake, lake_ha_min: 2}]
      below_known_spawning: true
  sk:
    spawning: &lake_spawning
      discharge: open
      river_skips_min_width: true
      near_lake:
        below_m: 3000
        below_gradient_max: 0.05
        above_touches_lake_m: null
        below_is_lenient: false
        except_in_groups: []
  st:
    rearing:
      rules: [*stream, *river, *wetland_flow, *wetland, {<<: *lake, lake_ha_min: 60}]
      below_known_spawning: true
  wct:
    spawning: {discharge: open}
    rearing:
      rules: [*stream, *river, *wetland_flow, *wetland, *lake]
      on_spawning_rules: null
      below_known_spawning: true
  rb:
    access_model: rb
    spawning: {discharge: open}
    rearing:
      rules: [*stream, *river, *wetland_flow, *wetland, *lake]
      needs_spawning: false
  gr:
    name: Arctic grayling
    access_model: gr
    spawning: {discharge: open}
    rearing:
      rules: [*stream, *river, {<<: *lake, lake_ha_min: 40}]
      below_known_spawning: true
  ko:
    name: Kokanee
    access_model: ko
    # bcfishpass's presence table has no column for kokanee, which are landlocked sockeye.
    presence_if_unlisted: [sk]
    spawning: *lake_spawning
    rearing:
      rules: [{lake_ha_min: threshold, gradient: false, size: false}]
      needs_spawning: false

access_models:
  bt:
    observations: {species: [bt, dv]}
  ct_dv_rb:
    also_counts: [rb]
  rb:
    gradient_limit: 0.25
  gr:
    gradient_limit: 0.15
    observations: {species: [gr], count: 5, after: 1989-12-31, control_applies: true}
  ko:
    gradient_limit: 0.15
    observations: {species: [ko], count: 5, after: 1989-12-31, control_applies: true}

barrier_sources:
  SUBSURFACE_FLOW: ignored

habitat:
  gradient_min: 0

quirks:
  spawning_minimum_is_exclusive: false
  rearing_gap_limit_is_exclusive: false
