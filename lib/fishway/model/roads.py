"""The road or railway that a crossing carries. These labels never change access or habitat."""

import numpy as np

from fishway.config.rules import Structures
from fishway.network import proximity
from fishway.table import Column, Table, coalesce, is_in, is_null, null_unless, objects

LABELS = {
    "road": (
        "transport_line_structured_name_1",
        "transport_line_type_description",
        "transport_line_surface_description",
    ),
    "tenure": (
        "ften_forest_file_id",
        "ften_road_section_id",
        "ften_file_type_description",
        "ften_client_number",
        "ften_client_name",
        "ften_life_cycle_status_code",
        "ften_map_label",
    ),
    "rail": ("rail_track_name", "rail_owner_name", "rail_operator_english_name"),
}
ALL_LABELS = (*LABELS["road"], *LABELS["tenure"], *LABELS["rail"], "ogc_proponent")


def nearest_labels(rule: Structures, crossings: Table, roads: Table) -> dict[str, Column]:
    """The labels of the nearest road and tenure road, or of the railway if that is closer."""
    found, distance = {}, {}
    for kind, limit in (("road", rule.road_m), ("tenure", rule.road_m), ("rail", rule.rail_m)):
        found[kind], distance[kind] = _nearest(crossings, roads, kind, limit)
    to_road = coalesce(distance["road"], distance["tenure"])
    by_rail = ~is_null(distance["rail"]) & ~(to_road <= distance["rail"])
    return {
        name: null_unless(by_rail == (kind == "rail"), found[kind][name])
        for kind, names in LABELS.items()
        for name in names
    }


def feature_types(rule: Structures, crossings: Table, roads: Table) -> Column:
    """Each crossing's `crossing_feature_type`, from its labels and the input `nearby_roads`."""
    description, source = crossings.transport_line_type_description, crossings.crossing_source
    is_rail = ~is_null(crossings.rail_owner_name)
    assessed = is_rail & (source == "PSCIS")
    is_rail[assessed] = ~is_null(_nearest(crossings.take(assessed), roads, "rail", rule.rail_label_m)[1])
    trails = [text for text in set(description.tolist()) if text and text.upper().startswith("TRAIL")]
    first_match = {
        "WEIR": crossings.crossing_subtype_code == "WEIR",
        "DAM": crossings.crossing_subtype_code == "DAM",
        "RAIL": is_rail,
        "ROAD, RESOURCE/OTHER": ~is_null(crossings.ften_forest_file_id) | ~is_null(crossings.ogc_proponent),
        "ROAD, DEMOGRAPHIC": is_in(description, rule.demographic_roads),
        "TRAIL": is_in(description, trails),
    }
    choice = np.select(list(first_match.values()), range(len(first_match)), default=-1)
    return objects([*first_match, "ROAD, RESOURCE/OTHER"])[choice]


def _nearest(crossings: Table, roads: Table, kind: str, limit: float) -> tuple[Table, Column]:
    lines = roads.take(roads.kind == kind).sort("road_id")
    just_under = np.nextafter(limit, 0)
    row, distance = proximity.nearest(
        proximity.shapes(crossings.geom), proximity.shapes(lines.geom), just_under
    )
    return lines.select(*LABELS[kind]).take_or_null(row), distance
