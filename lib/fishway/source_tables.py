"""The source tables that the model reads, under the names that fwapg and bcfishpass give them.

Only the columns that the model needs are listed. Geometry is `geom`, in EPSG:3005; the two CABD tables
may be in any projection.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceTable:
    schema: str
    name: str
    columns: dict[str, str]  # name: PostgreSQL type
    cost_if_absent: str
    is_expected: bool = True  # False if most databases do without it, so its absence is not worth a word

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"


def _table(qualified: str, columns: str, cost_if_absent: str, *, is_expected: bool = True) -> SourceTable:
    """`columns` is `name:type` words; a bare name is text."""
    schema, name = qualified.split(".")
    typed = (word.partition(":") for word in columns.split())
    types = {column: kind or "text" for column, _, kind in typed}
    return SourceTable(schema, name, types, cost_if_absent, is_expected)


_POSITION = "blue_line_key:int4 downstream_route_measure:float8"
_CODES = "wscode_ltree:ltree localcode_ltree:ltree"
_POLYGON = "waterbody_key:int4 area_ha:float8 geom:geometry"
_PSCIS = """stream_crossing_id:int4 current_pscis_status current_crossing_type_code
    current_crossing_subtype_code current_barrier_result_code geom:geometry"""
_NO_ROAD_LABELS = "crossings lack these road labels; access and habitat are unchanged"
_NO_FIXES = "these corrections are not applied"

# In the results, a crossing's id is its number in its own table plus one of these.
MODELLED_IDS_FROM = 1_000_000_000
USER_IDS_FROM = 1_200_000_000
SPECIES_NOTE = "Given with SPECIES"  # marks the presence rows that no file gave
PRESENCE_SPECIES = ("bt", "ch", "cm", "co", "ct", "dv", "gr", "pk", "rb", "sk", "st", "wct")
THRESHOLD_COLUMNS = (
    *(
        f"{stage}_{limit}"
        for stage in ("spawn", "rear")
        for limit in ("gradient_max", "channel_width_min", "channel_width_max", "mad_min", "mad_max")
    ),
    "rear_lake_ha_min",
)

_TABLES = [
    _table(
        "whse_basemapping.fwa_stream_networks_sp",
        f"""linear_feature_id:int8 edge_type:int4 {_POSITION} watershed_key:int4 watershed_group_code
        upstream_route_measure:float8 length_metre:float8 gnis_name stream_order:int4 stream_magnitude:int4
        waterbody_key:int4 feature_code {_CODES} geom:geometry""",
        "nothing can be modelled",
    ),
    _table(
        "whse_basemapping.fwa_waterbodies",
        "waterbody_key:int4 waterbody_type",
        "lakes, wetlands and wide rivers are not told from streams, so habitat in them is wrong",
    ),
    _table("whse_basemapping.fwa_lakes_poly", _POLYGON, "no lake rearing, sockeye habitat or lake areas"),
    _table("whse_basemapping.fwa_manmade_waterbodies_poly", _POLYGON, "reservoirs do not count as lakes"),
    _table("whse_basemapping.fwa_wetlands_poly", _POLYGON, "no wetland areas"),
    _table("whse_basemapping.fwa_rivers_poly", _POLYGON, "wide rivers must pass the spawning width test"),
    _table(
        "whse_basemapping.fwa_stream_networks_channel_width",
        "linear_feature_id:int8 channel_width:float8",
        "no stream habitat is modelled in groups that use channel width",
    ),
    _table(
        "whse_basemapping.fwa_stream_networks_discharge",
        "linear_feature_id:int8 mad_m3s:float8",
        "little habitat is modelled in groups that use discharge",
    ),
    _table(
        "whse_basemapping.fwa_stream_networks_mean_annual_precip",
        f"{_CODES} map_upstream:int4",
        "map_upstream is empty",
    ),
    _table(
        "whse_basemapping.fwa_stream_networks_order_max",
        "blue_line_key:int4 stream_order_max:int4",
        "stream_order_max is empty",
    ),
    _table(
        "whse_basemapping.fwa_stream_networks_order_parent",
        "blue_line_key:int4 stream_order_parent:int4",
        "first-order tributaries of large rivers must pass the rearing width test",
    ),
    _table(
        "whse_basemapping.fwa_streams_watersheds_lut",
        "linear_feature_id:int8 watershed_feature_id:int4",
        "upstream_area_ha is empty",
    ),
    _table(
        "whse_basemapping.fwa_watersheds_upstream_area",
        "watershed_feature_id:int4 upstream_area_ha:float8",
        "upstream_area_ha is empty",
    ),
    _table(
        "bcfishobs.observations",
        f"""observation_key species_code observation_date:date {_POSITION} wscode:ltree localcode:ltree
        watershed_group_code""",
        "no barrier is lifted by fish seen above it, so less stream is accessible",
    ),
    _table(
        "cabd.waterfalls",
        "cabd_id passability_status_code:int4 fall_name_en fall_height_m:float8 geom:geometry",
        "mapped falls block nothing, so more stream is accessible",
    ),
    _table(
        "cabd.dams",
        """cabd_id passability_status_code:int4 dam_name_en height_m:float8 owner dam_use operating_status
        geom:geometry""",
        "no reach is marked DAM",
    ),
    _table(
        "bcfishpass.modelled_stream_crossings",
        f"""modelled_crossing_id:int4 modelled_crossing_type modelled_crossing_type_source:text[]
        transport_line_id:int4 ften_road_section_lines_id:int4 og_road_segment_permit_id:int4
        og_petrlm_dev_rd_pre06_pub_id:int4 railway_track_id:int4 linear_feature_id:int8 {_POSITION}
        watershed_group_code geom:geometry""",
        "no reach is marked MODELLED",
    ),
    _table(
        "whse_fish.pscis_assessment_svw",
        f"""{_PSCIS} stream_name road_name downstream_channel_width:float8 assessment_date:date
        assessment_comment final_score:float8""",
        "no reach is marked ASSESSED",
    ),
    _table("whse_fish.pscis_habitat_confirmation_svw", _PSCIS, "no crossing is a habitat confirmation"),
    _table("whse_fish.pscis_design_proposal_svw", _PSCIS, "designed crossings keep their assessed state"),
    _table("whse_fish.pscis_remediation_svw", _PSCIS, "remediated crossings keep their earlier state"),
    _table(
        "whse_basemapping.transport_line",
        """transport_line_id:int4 structured_name_1 transport_line_type_code transport_line_surface_code
        geom:geometry""",
        _NO_ROAD_LABELS,
    ),
    _table(
        "whse_basemapping.transport_line_type_code", "transport_line_type_code description", _NO_ROAD_LABELS
    ),
    _table(
        "whse_basemapping.transport_line_surface_code",
        "transport_line_surface_code description",
        _NO_ROAD_LABELS,
    ),
    _table(
        "whse_forest_tenure.ften_road_section_lines_svw",
        """objectid:int8 forest_file_id road_section_id file_type_description client_number client_name
        life_cycle_status_code map_label geom:geometry""",
        _NO_ROAD_LABELS,
    ),
    _table(
        "whse_mineral_tenure.og_road_segment_permit_sp",
        "og_road_segment_permit_id:int4 proponent",
        _NO_ROAD_LABELS,
    ),
    _table(
        "whse_mineral_tenure.og_petrlm_dev_rds_pre06_pub_sp",
        "og_petrlm_dev_rd_pre06_pub_id:int4 proponent",
        _NO_ROAD_LABELS,
    ),
    _table(
        "whse_basemapping.gba_railway_tracks_sp",
        "railway_track_id:int4 track_name owner_name operator_english_name geom:geometry",
        _NO_ROAD_LABELS,
    ),
    _table(
        "bcfishpass.parameters_habitat_method",
        "watershed_group_code model",
        "every loaded group is a run group, modelled by channel width",
    ),
    _table(
        "bcfishpass.parameters_habitat_thresholds",
        "species_code " + " ".join(f"{column}:float8" for column in THRESHOLD_COLUMNS),
        "the bundle's own thresholds are used",
    ),
    _table(
        "bcfishpass.wsg_species_presence",
        "watershed_group_code " + " ".join(f"{species}:bool" for species in PRESENCE_SPECIES),
        "species must be given, as in SPECIES=bt,co",
    ),
    _table(
        "bcfishpass.observation_exclusions", "observation_key data_error:bool release_exclude:bool", _NO_FIXES
    ),
    _table("bcfishpass.user_barriers_definite", f"barrier_type barrier_name {_POSITION}", _NO_FIXES),
    _table("bcfishpass.user_barriers_definite_control", f"{_POSITION} barrier_ind:bool", _NO_FIXES),
    _table(
        "bcfishpass.user_habitat_classification",
        f"{_POSITION} upstream_route_measure:float8 species_code spawning:int4 rearing:int4",
        "known habitat neither lifts barriers nor is shown",
    ),
    _table("bcfishpass.user_modelled_crossing_fixes", "modelled_crossing_id:int4 structure", _NO_FIXES),
    _table("bcfishpass.user_pscis_barrier_status", "stream_crossing_id:int4 user_barrier_status", _NO_FIXES),
    _table(
        "bcfishpass.pscis_modelledcrossings_streams_xref",
        "stream_crossing_id:int4 modelled_crossing_id:int4 linear_feature_id:int8",
        _NO_FIXES,
    ),
    _table(
        "bcfishpass.user_crossings_misc",
        f"user_crossing_misc_id:int4 {_POSITION} crossing_type_code crossing_subtype_code barrier_status",
        _NO_FIXES,
    ),
    _table(
        "bcfishpass.cabd_additions",
        f"feature_type name height:float8 barrier_ind:bool {_POSITION}",
        _NO_FIXES,
    ),
    _table("bcfishpass.cabd_blkey_xref", "cabd_id blue_line_key:int4", _NO_FIXES),
    _table("bcfishpass.cabd_exclusions", "cabd_id", _NO_FIXES),
    _table("bcfishpass.cabd_passability_status_updates", "cabd_id passability_status_code:int4", _NO_FIXES),
    _table(
        "bcfishpass.user_barrier_points",
        f"barrier_source barrier_id barrier_name blocks_species:text[] effect {_POSITION}",
        "there are no barriers of your own sources",
        is_expected=False,
    ),
    _table(
        "bcfishpass.crossings_sidechannel_upstream_startpoints",
        f"aggregated_crossings_id {_POSITION}",
        "a barrier on a side channel has only that channel above it",
        is_expected=False,
    ),
]

SOURCE_TABLES = {table.name: table for table in _TABLES}
STREAMS = SOURCE_TABLES["fwa_stream_networks_sp"]
