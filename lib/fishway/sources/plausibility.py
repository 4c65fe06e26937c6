"""Values that cannot be right, mostly from a mix-up of units."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from psycopg import sql

from fishway import db
from fishway.frame import Frame, read_frame
from fishway.source_tables import SOURCE_TABLES, STREAMS
from fishway.sources.findings import Finding, Rule, identifier

_Relation = Callable[[str], sql.Composable]

_FEATURE, _GROUP = "linear_feature_id", "watershed_group_code"
_WIDTHS, _FLOWS = "fwa_stream_networks_channel_width", "fwa_stream_networks_discharge"
_ATLAS_BOX = (100_000, 200_000, 2_000_000, 1_900_000)
_MARGIN_M = 100_000
_RELOAD_STREAMS = "Load the streams with fwapg, `make fetch` or `make load`."


class _Check(NamedTuple):
    query: str
    tables: str  # their names, with spaces between
    problem: str
    cure: str
    named_by: str
    joins: str = ""  # the other tables that the query reads
    stops_a_run: bool = False
    applies: Callable[[Frame], bool] = lambda _: True


def _on_the_atlas(frame: Frame) -> bool:
    """For limits that are those of the province's rivers."""
    return frame.is_atlas


_OF_ANY_DATA = [
    _Check(
        "null_codes",
        STREAMS.name,
        "features with no local watershed code are left out of the network",
        "The Atlas has some, mostly side channels. Give a main stream its code.",
        _FEATURE,
    ),
    _Check(
        "malformed_codes",
        STREAMS.name,
        "local codes that are not the watershed code, or that and one more label, can hide barriers",
        "The Atlas has some. Correct any that lie near a barrier that matters.",
        _FEATURE,
    ),
    _Check(
        "wide_creeks",
        _WIDTHS,
        "implausible widths: negative, over 5 km, or over 50 m on a creek of order 3 or less",
        "Give widths in metres. If they come from upstream area, check that it was in hectares.",
        _FEATURE,
        joins=STREAMS.name,
        applies=_on_the_atlas,
    ),
    _Check(
        "large_flows",
        _FLOWS,
        "implausible discharges: negative, over 10,000, or over 20 on a first-order stream",
        "Give mad_m3s in cubic metres a second.",
        _FEATURE,
        joins=STREAMS.name,
        applies=_on_the_atlas,
    ),
    _Check(
        "large_catchments",
        "fwa_watersheds_upstream_area",
        "implausible areas: negative, larger than the province, or over 50,000 on a first-order stream",
        "Give upstream_area_ha in hectares, not square metres.",
        "watershed_feature_id",
        joins=f"{STREAMS.name} fwa_streams_watersheds_lut",
        applies=_on_the_atlas,
    ),
    _Check(
        "wrong_areas",
        "fwa_lakes_poly fwa_manmade_waterbodies_poly fwa_wetlands_poly fwa_rivers_poly",
        "implausible areas, far from those of their polygons",
        "Give area_ha in hectares: ST_Area(geom) / 10000.",
        "waterbody_key",
    ),
    _Check(
        "wrong_precipitation",
        "fwa_stream_networks_mean_annual_precip",
        "implausible precipitation, outside 100 to 20,000",
        "Give map_upstream in millimetres a year.",
        "wscode_ltree",
    ),
    *(
        _Check(
            "outside_frame",
            " ".join(name for name, table in SOURCE_TABLES.items() if table.schema == schema),
            "points with no place, or far outside {frame}, match no stream",
            "Check their projection, and that longitude comes before latitude.",
            key,
        )
        for schema, key in (("cabd", "cabd_id"), ("whse_fish", "stream_crossing_id"))
    ),
]

# The loader refuses these, so they arise only in tables that were made or edited in another way.
_OF_UNCHECKED_DATA = [
    _Check(
        "no_elevations",
        STREAMS.name,
        "groups that lack geometry or elevations (Z) have no gradients",
        _RELOAD_STREAMS,
        _GROUP,
        stops_a_run=True,
        applies=_on_the_atlas,  # an import records whether it has gradients
    ),
    _Check(
        "wrong_measures",
        STREAMS.name,
        "features that are not single lines whose M runs between their route measures cannot be cut",
        _RELOAD_STREAMS,
        _FEATURE,
        stops_a_run=True,
    ),
    _Check(
        "repeated_features",
        f"{STREAMS.name} {_WIDTHS} {_FLOWS} fwa_streams_watersheds_lut",
        "features have more than one row",
        "Keep one row for each; the table was probably loaded twice.",
        _FEATURE,
    ),
    _Check(
        "wrong_thresholds",
        "parameters_habitat_thresholds",
        "a gradient is 1 or more, or a minimum exceeds its maximum",
        "Give gradients as fractions: 0.05 for 5%.",
        "species_code",
        stops_a_run=True,
    ),
    _Check(
        "unknown_methods",
        "parameters_habitat_method",
        "the model is neither cw nor mad",
        "Set it to cw (channel width) or mad (discharge), or leave it blank for access only.",
        _GROUP,
        stops_a_run=True,
    ),
]


def implausible(conn: db.Connection, tables: Collection[str]) -> list[Finding]:
    """What is implausible in these source tables, named without their schemas, after a load."""
    present = {name for name, table in SOURCE_TABLES.items() if db.table_exists(conn, table.schema, name)}
    return _broken(conn, _OF_ANY_DATA, present.intersection(tables), present, identifier)


def wrong_values(conn: db.Connection, readable: set[str], relation: _Relation) -> list[Finding]:
    """`relation` gives each table with the column types that the model casts it to."""
    return _broken(conn, _OF_UNCHECKED_DATA + _OF_ANY_DATA, readable, readable, relation)


def _generous_box(frame: Frame) -> tuple[float, ...]:
    """West, south, east and north, in the frame's projection."""
    if frame.is_atlas:
        return _ATLAS_BOX
    import pyproj

    to_frame = pyproj.Transformer.from_crs(4326, frame.srid, always_xy=True)
    west, south, east, north = to_frame.transform_bounds(*frame.bounds)
    return west - _MARGIN_M, south - _MARGIN_M, east + _MARGIN_M, north + _MARGIN_M


def _broken(
    conn: db.Connection, checks: Iterable[_Check], tables: set[str], readable: set[str], relation: _Relation
) -> list[Finding]:
    findings: list[Finding] = []
    frame = read_frame(conn)
    envelope = sql.SQL("ST_MakeEnvelope({}, {}, {}, {}, {})").format(*_generous_box(frame), frame.srid)
    for check in checks:
        if not check.applies(frame):
            continue
        rule = Rule(
            check.query, check.problem.format(frame=frame.name), check.cure, check.named_by, check.stops_a_run
        )
        joined = {name: relation(name) for name in check.joins.split() if name in readable}
        for name in check.tables.split():
            if name in tables and len(joined) == len(check.joins.split()):
                findings += rule.broken(conn, name, table=relation(name), envelope=envelope, **joined)
    return findings
