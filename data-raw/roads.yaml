# How crossings are found where roads and railways meet streams. The method is bcfishpass's; docs/crossings.md
# gives it in words. Distances are metres. Values are compared in lower case, whole, as regular expressions.

streams:
  skipped_edge_types: [1410, 1425]  # under the ground
  open_edge_types: [1200, 1250, 1300, 1350, 1400, 1450, 1475]  # drawn through a wide river or a lake
  open_order: 6

merge_m: {highway: 30, arterial: 20, collector: 20, railway: 20, other: 12.5}  # along one stream feature
merge_any_m: 10
better_source_m: 20
bridge_m: 15
same_crossing_m: 10

# British Columbia's layers, the best first, each known by one column. Any other layer of roads ranks with the first.
sources:
  transport_line: {known_by: transport_line_type_code, id: transport_line_id, link: transport_line_id}
  ften_road_section_lines_svw: {known_by: forest_file_id, id: objectid, link: ften_road_section_lines_id}
  og_road_segment_permit_sp:
    {known_by: og_road_segment_permit_id, id: og_road_segment_permit_id, link: og_road_segment_permit_id}
  og_petrlm_dev_rds_pre06_pub_sp:
    {known_by: og_petrlm_dev_rd_pre06_pub_id, id: og_petrlm_dev_rd_pre06_pub_id, link: og_petrlm_dev_rd_pre06_pub_id}
  gba_railway_tracks_sp: {known_by: track_classification, id: railway_track_id, link: railway_track_id}

layer_names:
  roads: (?<!rail)road|street|highway|transport
  railways: (?<!t)rail

# The columns that may hold each fact, in the Digital Road Atlas, OpenStreetMap, Canada's road network and TIGER.
columns:
  name: [structured_name_1, road_name_full, road_name, roadname, fullname, full_name, name, l_stname_c, street, ref]
  class: [transport_line_type_code, road_class, roadclass, highway, fclass, mtfcc, road_type, class, type, kind]
  surface: [transport_line_surface_code, road_surface, surface, pavstatus]

classes:
  railway: {code: null, values: "rail|railway|railroad|light_rail|narrow_gauge|tram|r1011|r105[12]"}
  highway: {code: RH1, description: Road highway major,
    values: "rf|rh[12]|s1100|motorway.*|trunk.*|.*(highway|freeway|expressway|interstate).*"}
  arterial: {code: RA1, description: Road arterial major, values: "ra[12]|s1200|primary.*|.*arterial.*"}
  collector: {code: RC1, description: Road collector major, values: "rc[12]|secondary.*|tertiary.*|.*collector.*"}
  local: {code: RLO, description: Road local, values: "rlo|s1400|residential|living_street|street|.*local.*"}
  resource: {code: RRS, description: Road resource, values: "rrs|s1500|track.*|.*(resource|forest).*"}
  other: {code: RU, description: Road unclassified, values: ".*"}

surfaces:
  paved: {code: P, values: "p|paved|asphalt|concrete.*"}
  loose: {code: L, values: "l|loose|unpaved|gravel|fine_gravel|compacted"}
  rough: {code: R, values: "r|rough|dirt|earth|ground"}

# A line is left out if any of these columns holds such a value.
left_out:
  class: >-
    f|fp|fr|t|tr|ts|rp|rwa|s17[12]0|s18[23]0|path|footway|cycleway|bridleway|steps|subway|water|boat|winter|.*(ferry|trail|tunnel|decommissioned|abandoned|proposed|razed).*
  surface: d|decommissioned
  transport_line_structure_code: t
  tunnel: t|true|yes|1|1\.0
  route: ferry
  life_cycle_status_code: retired|pending
  status: decommissioned|abandoned|retired|proposed|cancell?ed
  road_type_desc: snow ice road
  petrlm_development_road_type: wint
  track_classification: ferry route|yard|siding
  railway: abandoned|razed|dismantled|proposed|subway|platform

# In a layer with `highway` and any of these, a line with no `highway` that is no railway is left out.
other_features: [waterway, aerialway, barrier, man_made, power, natural, boundary]

# A road is on a bridge if any of these holds.
bridges:
  transport_line_structure_code: b|c|e|f|o|r|v
  bridge: t|true|yes|1|1\.0|viaduct|trestle|cantilever|covered|movable|boardwalk
  structtype: bridge.*
