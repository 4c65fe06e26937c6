"""Every table that can be loaded: the columns kept, what identifies a row, and which group a row is in."""

from dataclasses import dataclass, field
from typing import Any

from fishway.source_tables import DECLARATIONS, with_types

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
    is_fix: bool  # edited by hand: checked row by row, and each file owns its rows
    is_unique: bool

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"


def _kind(qualified: str, declared: dict[str, Any]) -> Kind:
    schema, name = qualified.split(".")
    return Kind(
        schema,
        name,
        columns=with_types(
            declared["columns"] + declared.get("also_kept", []) + declared.get("may_lack", [])
        ),
        required=tuple(
            column for column in declared["columns"] if column not in declared.get("optional", [])
        ),
        key=tuple(declared["key"]),
        located_by=declared.get("located_by"),
        indexes=tuple(declared.get("indexes", [",".join(declared["key"])])),
        is_fix=declared.get("is_fix", False),
        is_unique=declared.get("is_unique", False),
    )


_KINDS = [_kind(qualified, declared) for qualified, declared in DECLARATIONS.items()]
KINDS = {kind.name: kind for kind in _KINDS}  # in the order of loading
STREAMS = KINDS["fwa_stream_networks_sp"]
OBSERVATIONS = KINDS["observations"]
CREW_OBSERVATIONS = KINDS["user_observations"]
METHOD = KINDS["parameters_habitat_method"]
THRESHOLDS = KINDS["parameters_habitat_thresholds"]
PRESENCE = KINDS["wsg_species_presence"]
VISITS = KINDS["user_assessments"]
TRACKED = KINDS["user_tracked_structures"]
WATERBODY_POLYGONS = {
    "L": KINDS["fwa_lakes_poly"],
    "R": KINDS["fwa_rivers_poly"],
    "W": KINDS["fwa_wetlands_poly"],
    "X": KINDS["fwa_manmade_waterbodies_poly"],
}
