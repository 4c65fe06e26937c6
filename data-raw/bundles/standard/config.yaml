# bcfishpass's biology and thresholds, without its defects. docs/bundles.md explains every key.
# The method and the thresholds (its example_newgraph set, ODbL) are those of smnorris/bcfishpass.
format: 2
name: standard
schema: fresh
use_source_thresholds: true

species:
  bt:
    name: Bull trout
    access_model: bt
    dam_only_when_nearest: true
    spawning: {}
    rearing: {rules: [{channel: any}], below_known_spawning: true}
  ch:
    name: Chinook
    access_model: ch_cm_co_pk_sk
    spawning: {discharge: open}
    rearing: {rules: [{channel: strict}]}
  cm:
    name: Chum
    access_model: ch_cm_co_pk_sk
    spawning: {discharge: open}
  co:
    name: Coho
    access_model: ch_cm_co_pk_sk
    spawning: {discharge: open}
    rearing:
      rules: [{channel: loose}, {channel: wetland_flow, size: false}]
      area_of: wetlands
      weights: [{factor: 1.5, edge_types: [1050]}]
  pk:
    name: Pink
    access_model: ch_cm_co_pk_sk
    spawning: {discharge: open}
  sk:
    name: Sockeye
    access_model: ch_cm_co_pk_sk
    spawning:
      river_skips_min_width: false
      near_lake:
        below_m: 3000
        below_gradient_max: 0.05
        above_touches_lake_m: 2
        below_is_lenient: true
        except_in_groups: [HORS]
    rearing:
      rules: [{lake_ha_min: threshold, gradient: false, size: false}]
      needs_spawning: false
      area_of: lakes
      weights: [{factor: 1.5}]
  st:
    name: Steelhead
    access_model: st
    spawning: {discharge: open}
    rearing: {rules: [{channel: loose}]}
  wct:
    name: Westslope cutthroat trout
    access_model: wct
    dam_only_when_nearest: true
    spawning: {}
    rearing: {rules: [{channel: loose}], on_spawning_rules: [{channel: strict}]}
  ct: {name: Cutthroat trout, access_model: ct_dv_rb}
  dv: {name: Dolly Varden, access_model: ct_dv_rb}
  rb: {name: Rainbow trout, access_model: ct_dv_rb}

# Streams are cut at each model's barriers in this order.
access_models:
  bt:
    gradient_limit: 0.25
    observations: {species: [bt, ch, cm, co, pk, sk, st]}
    known_habitat: {species: [bt, ch, cm, co, pk, sk, st]}
  ch_cm_co_pk_sk:
    summary: salmon
    gradient_limit: 0.15
    observations: {species: [ch, cm, co, pk, sk], count: 5, after: 1990-01-01, control_applies: true}
    known_habitat: {species: [ch, cm, co, pk, sk]}
  ct_dv_rb:
    summary: ct_dv_rb
    gradient_limit: 0.25
    observations: {species: [bt, ct, dv, rb], tolerance_m: 1}
    known_habitat: {tolerance_m: 1}
    position_ids: true
  st:
    gradient_limit: 0.20
    observations: {species: [ch, cm, co, pk, sk, st], count: 5, after: 1990-01-01, control_applies: true}
    known_habitat: {species: [ch, cm, co, pk, sk, st]}
  wct:
    gradient_limit: 0.20
    observations: {species: [wct]}
    position_ids: true
    user_barriers_need_presence: true

# Where two sources put a barrier in one place, the earlier one here names it.
barrier_sources:
  GRADIENT: closes
  FALLS: closes
  SUBSURFACE_FLOW: closes
  USER_DEFINITE: closes
  PSCIS: labels
  CABD: labels
  USER_CROSSING: labels
  MODELLED: labels

break_order: [observations, barriers, known_habitat, crossings]

channels:
  any: [{}]
  strict: [{waterbody: [R]}, {waterbody: [none], edge_types: [1000, 1100, 2000, 2300]}]
  loose: [{waterbody: [R, none]}, {edge_types: [1000, 1100, 2000, 2300]}]
  wetland_flow: [{edge_types: [1050, 1150]}]

observation_aliases: {CCT: CT, ACT: CT, CT/RB: CT}

# bcfishpass draws these two limits so on purpose.
quirks:
  spawning_minimum_is_exclusive: true
  rearing_gap_limit_is_exclusive: true

network:
  excluded_edge_types: [6010]
  excluded_features: [832498864, 832474945]
  subsurface_edge_types: [1410, 1425]
  intermittent_feature_code: GA24850150

gradient:
  window_m: 100
  classes: [5, 7, 10, 12, 15, 20, 25, 30]
  edge_types: [1000, 1050, 1100, 1150, 1250, 1350, 1410, 2000, 2300]

habitat:
  open_discharge_order: 8
  first_order_parent_min: 5
  cluster_m: 1
  confluence_m: 10
  gap_m: 10000
  gap_gradient_max: 0.05

structures:
  cabd_snap_m: 65
  cabd_passability: {1: BARRIER, 2: POTENTIAL, 3: PASSABLE, 4: UNKNOWN, 5: PASSABLE, 6: PASSABLE}
  hydro_dam_use: Hydroelectricity
  same_crossing_m: 20
  road_m: 30
  rail_m: 25
  rail_label_m: 50
  demographic_roads:
    - Private driveway demographic
    - Road alleyway
    - Road arterial major
    - Road arterial minor
    - Road collector major
    - Road collector minor
    - Road freeway
    - Road highway major
    - Road highway minor
    - Road lane
    - Road local
    - Road pedestrian mall
    - Road ramp
    - Road recreation demographic
    - Road restricted
    - Road runway non-demographic
    - Road service
    - Road strata
    - Road yield lane

pscis:
  snap_m: 150
  nearest_features: 20
  link_m: 100
  linked_weight: 0.9
  loser_m: 50
  duplicate_m: 5
  tributary_name_m: 15
  width_test_m: 25
  river_width_min: 4
  no_culverts_on: {order_min: 6, edge_types: [1250, 1350]}
  # The first row for a stream's order that holds a measured width decides. A doubtful match stands.
  widths:
    - {orders: [1, 1], at_least: 10, rejects: true}
    - {orders: [2, 2], at_least: 15, rejects: true}
    - {orders: [4, 4], under: 1, rejects: true}
    - {orders: [4, 4], under: 2, rejects: false}
    - {orders: [5, 99], under: 2, rejects: true}
    - {orders: [5, 5], under: 5, rejects: false}
    - {orders: [6, 99], under: 10, rejects: false}

totals:
  stream_channel: strict
  single_line_edge_types: [1000, 1100, 2000, 2300]
  slope_classes: [3, 5, 8, 15, 22, 30]
  species_groups:
    salmon: [ch, cm, co, pk, sk]
    salmonsteelhead: [ch, cm, co, pk, sk, st]
