"""Every table that can be loaded: the columns kept, what identifies a row, and which group a row is in."""

from dataclasses import dataclass, field

from fishway.source_tables import PRESENCE_SPECIES, SOURCE_TABLES

GROUP = "watershed_group_code"
POSITION = "blue_line_key downstream_route_measure"


@dataclass(frozen=True)
class Kind:
    schema: str
    name: str
    columns: dict[str, str] = field(compare=False)  # name: PostgreSQL type
    required: tuple[str, ...]  # a file must have these columns
    key: tuple[str, ...]  # an incoming row replaces the stored rows with its key
    located_by: str | None  # how a row without a group code is placed in a group; see locate.py
    indexes: tuple[str, ...]
    is_fix: bool  # edited by hand: checked row by row, and the last word on the rows it supplied before
    is_unique: bool

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"


def _kind(
    table: str,
    key: str,
    more: str = "",
    *,
    optional: str = "",
    located_by: str | None = None,
    indexes: str = "",
    is_fix: bool = False,
    is_unique: bool = False,
) -> Kind:
    """The model's columns are required unless `optional`; `more` is `name:type` words, kept if given."""
    schema, _, name = table.rpartition(".")
    needed = {} if schema else SOURCE_TABLES[name].columns
    typed = (word.partition(":") for word in more.split())
    columns = needed | {column: kind or "text" for column, _, kind in typed}
    required = tuple(column for column in needed or columns if column not in optional.split())
    lookups = indexes.split() or [",".join(key.split())]
    schema = schema or SOURCE_TABLES[name].schema
    return Kind(
        schema, name, columns, required, tuple(key.split()), located_by, tuple(lookups), is_fix, is_unique
    )


def _fix(table: str, key: str, more: str = "", *, optional: str = "", located_by: str | None = None) -> Kind:
    return _kind(table, key, more, optional=optional, located_by=located_by, is_fix=True)


def _polygons(table: str, *, is_lake: bool = False) -> Kind:
    more = f"waterbody_poly_id:int4 waterbody_type blue_line_key:int4 {GROUP} gnis_name_1"
    return _kind(
        table,
        f"waterbody_key {GROUP}",
        more,
        optional="area_ha",
        located_by="waterbody",
        indexes="waterbody_key geom" if is_lake else "waterbody_key",  # large lakes are looked for by place
    )


def _mapped(table: str, key: str, more: str = "", *, optional: str = "") -> Kind:
    return _kind(table, key, more, optional=optional, located_by="nearest", indexes=f"{key} geom")


_CODES = "wscode_ltree localcode_ltree"
_LONG_CODES = "fwa_watershed_code local_watershed_code"
_TYPED_CODES = "wscode_ltree:ltree localcode_ltree:ltree"
_REVIEW = "reviewer_name review_date source notes"
_SNAPPED = f"{GROUP} {_REVIEW} distance_to_stream:float8"
_ROAD_IDS = """transport_line_id ften_road_section_lines_id og_road_segment_permit_id
    og_petrlm_dev_rd_pre06_pub_id railway_track_id"""

# In the order of loading: a table comes after those that locate its rows.
_KINDS = [
    _kind(
        "fwa_stream_networks_sp",
        "linear_feature_id",
        f"watershed_group_id:int4 {_LONG_CODES} gradient:float8",
        optional="upstream_route_measure length_metre gnis_name",
        indexes=f"linear_feature_id {GROUP} blue_line_key waterbody_key geom",
        is_unique=True,
    ),
    _polygons("fwa_lakes_poly", is_lake=True),
    _polygons("fwa_manmade_waterbodies_poly"),
    _polygons("fwa_wetlands_poly"),
    _polygons("fwa_rivers_poly"),
    _kind(
        "whse_basemapping.fwa_watershed_groups_poly",
        GROUP,
        f"watershed_group_id:int4 {GROUP} watershed_group_name area_ha:float8 geom:geometry",
        optional="watershed_group_id watershed_group_name area_ha",
    ),
    _kind(
        "whse_basemapping.fwa_watersheds_poly",
        "watershed_feature_id",
        f"watershed_feature_id:int4 {GROUP} {_TYPED_CODES} {_LONG_CODES} geom:geometry",
        optional=_LONG_CODES,
        indexes="watershed_feature_id geom",
    ),
    _kind(
        "fwa_waterbodies",
        "waterbody_key",
        f"blue_line_key:int4 downstream_route_measure:float8 {_TYPED_CODES}",
        located_by="waterbody",
    ),
    _kind(
        "fwa_stream_networks_channel_width",
        "linear_feature_id",
        "channel_width_source",
        located_by="feature",
        is_unique=True,
    ),
    _kind(
        "fwa_stream_networks_discharge",
        "linear_feature_id",
        f"{GROUP} mad_mm:float8",
        located_by="feature",
        is_unique=True,
    ),
    _kind("fwa_stream_networks_mean_annual_precip", _CODES, GROUP),
    _kind("fwa_stream_networks_order_max", "blue_line_key", located_by="line"),
    _kind("fwa_stream_networks_order_parent", "blue_line_key", located_by="line"),
    _kind("fwa_streams_watersheds_lut", "linear_feature_id", located_by="feature"),
    _kind("fwa_watersheds_upstream_area", "watershed_feature_id"),
    _kind(
        "observations",
        "observation_key",
        """fish_observation_point_id:int8 species_name agency_name source source_ref activity_code activity
        life_stage_code life_stage linear_feature_id:int8 match_type distance_to_stream:float8
        geom:geometry""",
        indexes=f"observation_key {GROUP} blue_line_key geom",
    ),
    _mapped("waterfalls", "cabd_id", optional="fall_name_en fall_height_m"),
    _mapped("dams", "cabd_id", optional="dam_name_en height_m owner dam_use operating_status"),
    _kind(
        "modelled_stream_crossings",
        "modelled_crossing_id",
        _TYPED_CODES,
        optional=f"modelled_crossing_type_source {_ROAD_IDS}",
        indexes=f"modelled_crossing_id {GROUP} blue_line_key geom",
        is_unique=True,
    ),
    _mapped(
        "pscis_assessment_svw",
        "stream_crossing_id",
        "crossing_type_code",
        optional="road_name assessment_comment final_score",
    ),
    _mapped("pscis_habitat_confirmation_svw", "stream_crossing_id"),
    _mapped("pscis_design_proposal_svw", "stream_crossing_id"),
    _mapped("pscis_remediation_svw", "stream_crossing_id"),
    _mapped("transport_line", "transport_line_id", "transport_line_structure_code"),
    _kind("transport_line_type_code", "transport_line_type_code"),
    _kind("transport_line_surface_code", "transport_line_surface_code"),
    _mapped("ften_road_section_lines_svw", "objectid", "road_section_name"),
    _mapped("og_road_segment_permit_sp", "og_road_segment_permit_id", "road_type_desc status geom:geometry"),
    _mapped(
        "og_petrlm_dev_rds_pre06_pub_sp",
        "og_petrlm_dev_rd_pre06_pub_id",
        "petrlm_development_road_type geom:geometry",
    ),
    _mapped("gba_railway_tracks_sp", "railway_track_id", "track_classification"),
    _fix("parameters_habitat_method", GROUP),
    _fix("parameters_habitat_thresholds", "species_code"),
    _fix("wsg_species_presence", GROUP, "notes", optional=" ".join(PRESENCE_SPECIES)),
    _fix(
        "bcfishpass.user_observations",
        f"{POSITION} species_code observation_date",
        f"species_code observation_date:date blue_line_key:int4 downstream_route_measure:float8 {_SNAPPED}",
        optional=_SNAPPED.replace(":float8", ""),
        located_by="position",
    ),
    _fix(
        "observation_exclusions",
        "observation_key",
        "release_include:bool reviewer_name review_date source_1 source_2 notes",
        located_by="observation",
    ),
    _fix("user_barriers_definite", POSITION, _SNAPPED, optional="barrier_name", located_by="position"),
    _fix("user_barriers_definite_control", POSITION, f"barrier_type {_SNAPPED}", located_by="position"),
    _fix(
        "user_habitat_classification",
        f"{POSITION} upstream_route_measure species_code",
        f"{GROUP} {_REVIEW}",
        located_by="position",
    ),
    _fix("user_modelled_crossing_fixes", "modelled_crossing_id", f"{GROUP} {_REVIEW}", located_by="modelled"),
    _fix("user_pscis_barrier_status", "stream_crossing_id", f"{GROUP} {_REVIEW}", located_by="pscis"),
    _fix(
        "pscis_modelledcrossings_streams_xref",
        "stream_crossing_id",
        f"{GROUP} reviewer notes",
        located_by="pscis",
    ),
    _fix("user_crossings_misc", "user_crossing_misc_id", _SNAPPED, located_by="position"),
    _fix("cabd_additions", POSITION, _SNAPPED, optional="name height", located_by="position"),
    _fix("cabd_blkey_xref", "cabd_id", _REVIEW, located_by="cabd"),
    _fix("cabd_exclusions", "cabd_id", f"feature_type {_REVIEW}", located_by="cabd"),
    _fix("cabd_passability_status_updates", "cabd_id", _REVIEW, located_by="cabd"),
    _fix(
        "user_barrier_points",
        f"barrier_source {POSITION}",
        _SNAPPED,
        optional="barrier_id barrier_name blocks_species effect",
        located_by="position",
    ),
    _fix(
        "crossings_sidechannel_upstream_startpoints",
        f"aggregated_crossings_id {POSITION}",
        f"{GROUP} {_REVIEW}",
        located_by="position",
    ),
]

KINDS = {kind.name: kind for kind in _KINDS}
STREAMS = KINDS["fwa_stream_networks_sp"]
OBSERVATIONS = KINDS["observations"]
CREW_OBSERVATIONS = KINDS["user_observations"]
METHOD = KINDS["parameters_habitat_method"]
THRESHOLDS = KINDS["parameters_habitat_thresholds"]
PRESENCE = KINDS["wsg_species_presence"]
WATERBODY_POLYGONS = {
    "L": KINDS["fwa_lakes_poly"],
    "R": KINDS["fwa_rivers_poly"],
    "W": KINDS["fwa_wetlands_poly"],
    "X": KINDS["fwa_manmade_waterbodies_poly"],
}
