# For any river: one species that is present everywhere and uses all the stream that it can reach.
# Lines and barriers are enough. Waterfalls close the stream above them; dams and culverts label it.
name: generic
extends: standard
schema: fresh
use_source_thresholds: false

species:
  fish:
    name: Fish
    access_model: fish
    spawning: {channel: any, gradient: false, size: false}
    rearing:
      rules: [{channel: any, gradient: false, size: false}]
      needs_spawning: false
  bt: null
  ch: null
  cm: null
  co: null
  ct: null
  dv: null
  pk: null
  rb: null
  sk: null
  st: null
  wct: null

access_models:
  fish: {gradient_limit: none}
  bt: null
  ch_cm_co_pk_sk: null
  ct_dv_rb: null
  st: null
  wct: null

base_thresholds: null
observation_aliases: null
network: {excluded_features: []}
totals: {species_groups: null}
