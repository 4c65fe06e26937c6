"""Whether each source table is there, may be read, has the right shape and can be searched quickly."""

from collections import defaultdict
from collections.abc import Iterator

import psycopg
from psycopg import sql

from fishway import db
from fishway.frame import Frame
from fishway.pipeline.inputs.catalogue import Catalogue
from fishway.source_tables import SOURCE_TABLES, STREAMS, SourceTable
from fishway.sources.audit.server_checks import grant, role
from fishway.sources.findings import Finding, identifier
from fishway.sources.kinds import GROUP, KINDS, PRESENCE

SMALL_TABLE_ROWS = 50_000  # no slower to scan than to search

# The columns by which sql/pipeline/inputs/ looks rows up, in the tables that are large for the province.
_SEARCHED_BY = {
    STREAMS.name: f"{GROUP} blue_line_key linear_feature_id geom",
    "fwa_waterbodies": "waterbody_key",
    "fwa_lakes_poly": "waterbody_key",
    "fwa_wetlands_poly": "waterbody_key",
    "fwa_stream_networks_channel_width": "linear_feature_id",
    "fwa_stream_networks_discharge": "linear_feature_id",
    "fwa_stream_networks_mean_annual_precip": "wscode_ltree",
    "fwa_stream_networks_order_max": "blue_line_key",
    "fwa_stream_networks_order_parent": "blue_line_key",
    "fwa_streams_watersheds_lut": "linear_feature_id",
    "fwa_watersheds_upstream_area": "watershed_feature_id",
    "observations": GROUP,
    "modelled_stream_crossings": f"{GROUP} modelled_crossing_id geom",
    "transport_line": "transport_line_id geom",
    "ften_road_section_lines_svw": "objectid geom",
}
_GET = "Get it with `make fetch WSGS=…` or `make load SRC=…`."
# By whether a table is absent or just empty, and whether Fishway loaded it.
_ABSENCES = {
    (True, False): ("missing", _GET),
    (True, True): ("dropped since it was loaded", _GET),
    (False, True): ("empty", f"{_GET} If it was emptied in SQL, add REPLACE=all."),
    (False, False): ("empty", "Run the job that fills it, or drop it and run `make fetch WSGS=…`."),
}


def inspect_tables(conn: db.Connection, frame: Frame) -> tuple[list[Finding], Catalogue]:
    """The faults, and a catalogue of the tables that have rows and can be read as they are."""
    wanted = [[table.schema for table in SOURCE_TABLES.values()], list(SOURCE_TABLES)]
    rows = conn.execute(db.query("pipeline/source_columns"), wanted)
    found = {name: (may_read, columns) for name, _, _, may_read, _, columns in rows}
    findings: list[Finding] = []
    forbidden, sound, empty = defaultdict(list), {}, set()
    for name, table in SOURCE_TABLES.items():
        may_read, columns = found.get(name, (None, {}))
        if may_read is False:
            forbidden[table.schema].append(table.qualified)
        faults = list(_shape_faults(conn, table, columns or {}, may_read, frame)) if name in found else []
        findings += faults
        if may_read and not faults:
            findings += _search_faults(conn, table)
            if _has_rows(conn, name, 1):
                sound[name] = columns
            else:
                empty.add(name)
    findings += (grant(conn, schema, tables) for schema, tables in forbidden.items())
    findings += _absences(conn, SOURCE_TABLES.keys() - found.keys(), empty, frame)
    return findings, Catalogue(sound, {}, {})


def _has_rows(conn: db.Connection, name: str, count: int) -> bool:
    statement = sql.SQL("SELECT EXISTS (SELECT FROM {} OFFSET %s)").format(identifier(name))
    return db.value(conn, statement, [count - 1])


def _shape_faults(
    conn: db.Connection, table: SourceTable, columns: dict[str, str], may_read: bool | None, frame: Frame
) -> Iterator[Finding]:
    def fault(problem: str, cure: str) -> Finding:
        return Finding(table.qualified, problem, cure, stops_a_run=True)

    if missing := [column for column in table.columns if column not in columns]:
        cure = "Bring fwapg or bcfishpass up to date, or rename or add the columns."
        yield fault(f"it has no column {', '.join(missing)}.", cure)
    for column, kind in table.columns.items() if may_read else ():
        if kind != "text" and columns.get(column, kind) != kind:
            cast = sql.SQL(f"SELECT count({column}::{kind}) FROM {{}}").format(identifier(table.name))
            try:
                conn.execute(cast)
            except (psycopg.DataError, psycopg.ProgrammingError) as error:
                problem = f"{column} cannot be read as {kind}: {error.diag.message_primary}."
                yield fault(problem, "Correct the values, or the column's type.")
    if may_read and "geom" in table.columns and columns.get("geom") == "geometry":
        first = sql.SQL("SELECT ST_SRID(geom) FROM {} WHERE geom IS NOT NULL LIMIT 1")
        srid = db.value(conn, first.format(identifier(table.name)))
        if srid == 0:
            cure = f"SELECT UpdateGeometrySRID('{table.schema}', '{table.name}', 'geom', <its EPSG code>);"
            yield fault("geom has no projection.", cure)
        elif srid not in (None, frame.srid) and table.schema != "cabd":
            cure = f"ALTER TABLE {table.qualified} ALTER geom TYPE geometry USING ST_Transform(geom, {frame.srid});"
            yield fault(
                f"geom is in EPSG:{srid}, not in {'BC Albers' if frame.is_atlas else frame.crs}.", cure
            )


def _search_faults(conn: db.Connection, table: SourceTable) -> Iterator[Finding]:
    facts = conn.execute(db.query("sources/audit/table_facts"), {"schema": table.schema, "name": table.name})
    hides_rows, is_stored, has_statistics, indexed = facts.fetchall()[0]
    if hides_rows:
        cure = f"Check that its policies show {role(conn)} every row."
        yield Finding(table.qualified, "row security may hide rows from the model.", cure)
    if not is_stored or not _has_rows(conn, table.name, SMALL_TABLE_ROWS):
        return
    for column in _SEARCHED_BY.get(table.name, "").split():
        if column not in indexed:
            cure = f"CREATE INDEX ON {table.qualified} {'USING gist ' * (column == 'geom')}({column});"
            yield Finding(table.qualified, f"with no index on {column}, every group scans it whole.", cure)
    if not has_statistics and not hides_rows:
        problem = "it has no statistics, as after a restore, so queries on it may be planned badly."
        yield Finding(table.qualified, problem, f"ANALYZE {table.qualified};")


def _absences(conn: db.Connection, absent: set[str], empty: set[str], frame: Frame) -> Iterator[Finding]:
    """Tables whose lack costs the same are named together."""
    loaded = _once_loaded(conn)
    alike = defaultdict(list)
    for name, table in SOURCE_TABLES.items():
        # An imported network needs its lines alone, and its import says what else it lacks.
        is_needed = table is STREAMS or (name in absent and table.qualified in loaded)
        if not table.is_expected or not (frame.is_atlas or is_needed):
            continue
        # Having no fixes of some kind is no fault.
        if name in absent or (name in empty and (not KINDS[name].is_fix or name == PRESENCE.name)):
            alike[name in absent, table.qualified in loaded, table.cost_if_absent].append(table.qualified)
    for (is_absent, was_loaded, cost), names in alike.items():
        state, cure = _ABSENCES[is_absent, was_loaded]
        cure = cure if frame.is_atlas else "Run `make import` or `make load` again."
        stops_a_run = (is_absent and was_loaded) or STREAMS.qualified in names
        yield Finding(", ".join(names), f"{state}; {cost}.", cure, stops_a_run)


def _once_loaded(conn: db.Connection) -> set[str]:
    try:
        return {name for (name,) in conn.execute("SELECT table_name FROM fishway.source_tables")}
    except (psycopg.errors.UndefinedTable, psycopg.errors.InsufficientPrivilege):
        return set()
