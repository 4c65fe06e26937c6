"""Fixes against the loaded data: snapping those given as coordinates, and naming those that match nothing."""

import logging
from collections import defaultdict
from dataclasses import replace

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.files.sheet import line_list
from fishway.sources.kinds import GROUP, KINDS, STREAMS, Kind
from fishway.sources.ledger import locate, registry
from fishway.sources.read.records import Record

log = logging.getLogger(__name__)

SNAP_METRES = 150
_ROWS_NAMED = 5


def snapped(conn: db.Connection, records: list[Record]) -> list[Record]:
    """The records, with coordinates turned into positions. Those far from any stream are left out."""
    points = [(record, record.point) for record in records if record.point]
    if not points:
        return records
    if not registry.exists(conn, STREAMS):
        raise UsageError(
            f"{points[0][0].sheet.label} gives coordinates, but no streams are loaded to snap them to."
        )
    given = [
        (point.x, point.y, point.srid, record.values.get("blue_line_key"), _is_culvert(record))
        for record, point in points
    ]
    has_culverts = any(_is_culvert(record) for record, _ in points)
    large_river = _large_river() if has_culverts else [None, []]
    snap = db.query("sources/load/snap", srid=locate.srid(conn))
    found = conn.execute(snap, [*map(list, zip(*given, strict=True)), *large_river])
    result = [record for record in records if not record.point]
    moves, left_out = defaultdict(list), defaultdict(list)
    for (record, _), (line, measure, group, name, distance) in zip(points, found, strict=True):
        if line is None or distance > SNAP_METRES:
            stream = "stream small enough for a culvert" if _is_culvert(record) else "stream"
            nearest = (
                "no such stream is loaded"
                if line is None
                else f"the nearest {stream} is {distance:,.0f} m away"
            )
            left_out[record.sheet.label].append((record.line, nearest))
            continue
        target = f"{name or 'a stream'} (blue_line_key {line}, measure {measure:.2f})"
        moves[record.sheet.label].append((distance, record.line, target))
        position = {
            "blue_line_key": line,
            "downstream_route_measure": measure,
            GROUP: group,
            "distance_to_stream": distance,
        }
        result.append(replace(record, values=record.values | position, point=None))
    for label, sheet_moves in moves.items():
        _report_moves(label, sheet_moves)
    for label, causes in left_out.items():
        _warn_of_left_out(label, causes)
    return result


def _large_river() -> list[object]:
    """The least order and the edge types of the streams that no culvert carries."""
    from fishway.config import load_config

    river = load_config("standard").pscis.no_culverts_on
    return [river.order_min, list(river.edge_types)] if river else [None, []]


def _is_culvert(record: Record) -> bool:
    return record.values.get("crossing_type_code") == "CBS" and record.values.get("blue_line_key") is None


def _report_moves(label: str, moves: list[tuple[float, int, str]]) -> None:
    if len(moves) > _ROWS_NAMED:
        log.info(f"{label}: snapped {len(moves):,} points. The furthest {_ROWS_NAMED}:")
        moves = sorted(moves, reverse=True)[:_ROWS_NAMED]
    for distance, line, target in moves:
        log.info("%s, line %d: snapped %.1f m to %s.", label, line, distance, target)


def _warn_of_left_out(label: str, causes: list[tuple[int, str]]) -> None:
    for line, cause in causes[:_ROWS_NAMED]:
        log.warning("%s, line %d: left out, since %s (the limit is %d m).", label, line, cause, SNAP_METRES)
    if more := [line for line, _ in causes[_ROWS_NAMED:]]:
        log.warning("%s: also left out, for being that far from a stream: %s.", label, line_list(more))


def warn_of_unmatched(conn: db.Connection, kind: Kind, records: list[Record], groups: set[str]) -> None:
    """Such rows are stored, and take effect if what they refer to is loaded later."""
    if not kind.is_fix or not (kind.located_by or GROUP in kind.columns):
        return
    problems: dict[int, list[str | None]] = {}
    for way, column in _references(kind):
        for index, problem in enumerate(_problems(conn, kind, records, way, column)):
            problems.setdefault(index, []).append(problem)
    lines: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, record in enumerate(records):
        found = [problem for problem in problems.get(index, []) if problem]
        is_elsewhere = record.values.get(GROUP) not in (None, *groups)
        if is_elsewhere and (found or not kind.located_by):
            lines[record.sheet.label, "outside the loaded groups"].append(record.line)
        elif found:
            lines[record.sheet.label, found[0]].append(record.line)
    for (label, problem), numbers in lines.items():
        count = f"{len(numbers):,} rows are" if len(numbers) > 1 else "1 row is"
        log.warning("%s: %s %s: %s.", label, count, problem, line_list(numbers))


def _references(kind: Kind) -> list[tuple[str, str]]:
    ways = [kind.located_by] if kind.located_by else []
    if kind.name == "pscis_modelledcrossings_streams_xref":
        ways += ["modelled", "feature"]
    elif kind.name == "cabd_blkey_xref":
        ways += ["line"]
    return [(way, locate.REFERENCES[way][0]) for way in ways]


def _problems(
    conn: db.Connection, kind: Kind, records: list[Record], way: str, column: str
) -> list[str | None]:
    """For each record, why its `column` refers to nothing; None where it does refer to something."""
    values = [record.values.get(column) for record in records]
    known = set()
    for table in (KINDS[name] for name in locate.REFERENCES[way][1]):
        if registry.exists(conn, table):
            statement = sql.SQL("SELECT DISTINCT {0}::{1} FROM {2} WHERE {0}::{1} = ANY (%s::{1}[])").format(
                sql.Identifier(column), sql.SQL(kind.columns[column]), registry.identifier(table)
            )
            known |= {value for (value,) in conn.execute(statement, [list(set(values))])}
    unmatched = f"without effect, since nothing loaded has that {column}"
    problems = [None if value is None or value in known else unmatched for value in values]
    if way == "position" and known:
        starts = [record.values["downstream_route_measure"] for record in records]
        ends = [record.values.get("upstream_route_measure") for record in records]
        for index, is_partly_on in conn.execute(db.query("sources/load/off_line"), [values, starts, ends]):
            problems[index - 1] = problems[index - 1] or (
                "applied only as far as the loaded line goes"
                if is_partly_on
                else "without effect, being off the loaded part of the line"
            )
    return problems
