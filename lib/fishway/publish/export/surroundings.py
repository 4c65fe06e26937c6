"""The loaded roads, railways and waters in and around an export's groups, as queries of one shape."""

from collections.abc import Iterator

from psycopg import sql

from fishway.publish.export.selection import Snapshot
from fishway.source_tables import SOURCE_TABLES
from fishway.table_io import column_types

_MARGIN_M = 3_000  # the way in to a site often lies over the ridge
# The table, its id, the column of names, and how it is drawn.
_OTHER_ROADS = (
    ("ften_road_section_lines_svw", "objectid", "road_section_name", "resource"),
    ("og_road_segment_permit_sp", "og_road_segment_permit_id", None, "resource"),
    ("og_petrlm_dev_rds_pre06_pub_sp", "og_petrlm_dev_rd_pre06_pub_id", None, "resource"),
    ("gba_railway_tracks_sp", "railway_track_id", "track_name", "railway"),
)
_WATERS = {
    "fwa_wetlands_poly": "wetland",
    "fwa_rivers_poly": "river",
    "fwa_manmade_waterbodies_poly": "lake",
    "fwa_lakes_poly": "lake",
}


def roads(snapshot: Snapshot) -> Iterator[sql.Composed]:
    """For each table of roads or railways, a query of their `id`, `kind`, `name` and `geom`."""
    for table, key, name, kind in _OTHER_ROADS:
        yield from _rows(snapshot, table, key, name, sql.Literal(kind))
    types = SOURCE_TABLES["transport_line_type_code"]
    has_types = column_types(snapshot.conn, types.schema, types.name)
    atlas_kind = snapshot.query("road_kind") if has_types else sql.Literal("local")
    yield from _rows(snapshot, "transport_line", "transport_line_id", "structured_name_1", atlas_kind)


def waters(snapshot: Snapshot) -> Iterator[sql.Composed]:
    """The same for each table of lakes, wetlands or wide rivers. A river's name is on its stream."""
    for table, kind in _WATERS.items():
        name = None if kind == "river" else "gnis_name_1"
        yield from _rows(snapshot, table, "waterbody_key", name, sql.Literal(kind))


def _rows(
    snapshot: Snapshot, name: str, key: str, name_column: str | None, kind: sql.Composable
) -> Iterator[sql.Composed]:
    table = SOURCE_TABLES[name]
    columns = column_types(snapshot.conn, table.schema, table.name)
    if "geom" not in columns:
        return
    boxes = sql.SQL(", ").join(
        sql.SQL("ST_Expand(ST_MakeEnvelope({}, {}, {}, {}, {}), {})").format(
            *box, snapshot.frame.srid, _MARGIN_M
        )
        for box in snapshot.extents.values()
    )
    is_planned = "life_cycle_status_code" in columns
    yield snapshot.query(
        "surroundings",
        table=sql.Identifier(table.schema, table.name),
        key=key,
        names=name_column if name_column in columns and name_column else sql.NULL,
        kind=kind,
        status="life_cycle_status_code" if is_planned else sql.NULL,
        boxes=boxes,
    )
