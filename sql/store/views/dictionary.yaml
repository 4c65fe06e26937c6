# The comment on each column of the results: the first pattern that fits its name.
segmented_stream_id: Blue line key, a full stop, and the segment's start in millimetres
linear_feature_id: The Freshwater Atlas feature
edge_type: Freshwater Atlas edge type, such as 1000 for a single-line main flow
blue_line_key: One continuous flow line
watershed_key: The blue line key of the main flow; it differs on a side channel
watershed_group_code: The watershed group
downstream_route_measure: Metres up the blue line from its mouth; for a segment, of its lower end
upstream_route_measure: Metres up the blue line to the segment's upper end
length_metre: Length in plan
waterbody_key: The lake, wetland, reservoir or wide river that the segment runs through
wscode*: Watershed code, without its trailing zeros
localcode*: "Local watershed code: the code of the last tributary passed on the way up"
gnis_*: Gazetted name of the stream
stream_order: Strahler order
stream_order_parent: Order of the stream that this blue line flows into
stream_order_max: Highest order on this blue line
stream_magnitude: Number of headwater streams above
gradient: Rise over length of the segment; may be negative
feature_code: Freshwater Atlas feature code; GA24850150 is intermittent
upstream_area_ha: Area drained
map_upstream: Mean annual precipitation over the area drained, mm
channel_width: Channel width, m
mad_m3s: Mean annual discharge
geom: Geometry in the network's projection, which for the Atlas is BC Albers (EPSG:3005); M is the route measure
outcome_id: With the group, the row of segment_outcomes
downstream_id: With the group, the row of downstream_lists
upstream_id: With the group, the row of upstream_lists
crossings_head: The start of crossings_dnstr, which the group's row of shared_tails ends

"*_dnstr_count": How many anthropogenic barriers are downstream
"*_upstr*_count": How many anthropogenic barriers are in the upstream list
barriers_anthropogenic_dnstr: Structures downstream that are or may be barriers, nearest first; null if none
barriers_pscis_dnstr: Assessed barriers downstream, nearest first; null if none
barriers_dams*_dnstr: Dams (or hydroelectric dams) downstream that are or may be barriers; null if none
barriers_*_dnstr: Natural barriers downstream for this access model; empty if accessible, null if the model is absent
barriers_anthropogenic_upstr: Structures upstream that are or may be barriers, in all modelled groups
barriers_anthropogenic_*_upstr: Those of them that this access model reaches, if the bundle fills it
crossings_dnstr: All crossings downstream, passable or not, nearest first
observation_key_upstr: Observations upstream in the same group
obsrvtn_species_codes_upstr: Species observed upstream in any group
species_codes_dnstr: Species observed, or with known habitat, downstream in the same group
observedspp_*: Species observed in that direction in the same group
dam_dnstr_ind: The nearest anthropogenic barrier downstream is a dam
dam_hydro_dnstr_ind: The nearest anthropogenic barrier downstream is a hydroelectric dam
remediated_dnstr_ind: A remediated, passable crossing is nearer downstream than any anthropogenic barrier
access_*: "-9 absent from the group, 0 behind a natural barrier, 1 accessible, 2 accessible and observed upstream"
spawning*: &habitat "0 none, 1 modelled, 2 modelled and known, 3 known; -1 known not to be, -4 and -5 altered by mining, -9 absent"
rearing*: *habitat
mapping_code_*: Habitat (SPAWN, REAR, ACCESS), structures below (REMEDIATED, DAM, ASSESSED, MODELLED, NONE) and INTERMITTENT

barrier_id: The source, a colon, and the id that bcfishpass gives it; stable across runs
barrier_source: GRADIENT, FALLS, SUBSURFACE_FLOW, USER_DEFINITE, PSCIS, CABD, USER_CROSSING, MODELLED, or a user's own
barrier_subtype: The gradient class, the user's barrier type, or the crossing's feature type
passability: BARRIER, POTENTIAL, PASSABLE or UNKNOWN, before any evidence of fish above
blocks_species: The species that it stops, in lower case. Structures label a reach and never close it
attributes: Details of the source row; "lifted" says, for each access model, why a natural barrier does not stop it

aggregated_crossings_id: PSCIS id, CABD id, modelled id + 1000000000, or user's id + 1200000000
stream_crossing_id: PSCIS id
dam_id: Canadian Aquatic Barriers Database id
user_crossing_misc_id: Id in user_crossings_misc
modelled_crossing_id: The modelled crossing that this is, or that its assessment is linked to
crossing_source: PSCIS, CABD, USER_CROSSINGS_MISC or MODELLED CROSSINGS
crossing_feature_type: DAM, WEIR, RAIL, TRAIL, or the kind of road
crossing_type_code: CBS closed bottom, OBS open bottom, or OTHER
crossing_subtype_code: The kind of structure, such as ROUND, BRIDGE or DAM
modelled_crossing_type_source: Why the crossing is modelled as open bottom
barrier_status: BARRIER, POTENTIAL, PASSABLE or UNKNOWN, after fixes
pscis_*: From the Provincial Stream Crossing Information System
transport_line_*: From the Digital Road Atlas
ften_*: From the forest tenure road
rail_*: From the railway track
ogc_proponent: Holder of the oil and gas road
dam_*: From the Canadian Aquatic Barriers Database
utm_*: UTM of the point on the stream; NAD83 on the Atlas, and WGS 84 elsewhere
dbm_mof_50k_grid: Always null; kept for projects written against bcfishpass
visit_source: CREW or PROVINCE; a crew's visit that the province has published is PROVINCE
visit_count: How many visits the crossing has had
crew_reference: What the crew wrote as My Crossing Reference
tied_by: What tied the visit to this crossing
other_id: An id that the crossing has, or has had
id_kind: Which of its ids that is
preference: Where one id names several crossings, the lowest wins
zeros_are_null: A total of zero is stored as null, and an unknown one as -2147483648; crossings_vw has them as they are
is_barrier: A barrier or potential barrier on the main flow of a run group
parent_id: The nearest anthropogenic barrier downstream
totals_complete: Whether every group upstream is in the totals, with no gap in the streams above or below
totals_missing_groups: Groups that the totals lack because they are not modelled or not loaded, and gaps, joined with ";"
source_table: The fix table
origin: The file that gave the row; null if it was typed in SQL
place: Its file, tab and line
line: Its line in the file
subject: What the row is about
effect: none, surprising or waiting
fate: A fixed code for the cause
cause: Why the row had this effect
cure: What to do about it
"*_belowupstrbarriers_*": The part of the total of the same name that lies below the next anthropogenic barriers
"*_slopeclass*": Km upstream with a gradient under this percentage and at or over the class before
"*_network_km": Km of all flow lines upstream; with a model's prefix, of those that it reaches
"*_stream_km": Km of stream and river upstream, leaving out lakes and wetlands
"*_km": Km of this habitat upstream
"*_ha": Hectares of whole waterbodies upstream
