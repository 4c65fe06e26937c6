"""The user's rows that are behind a cause, by file and line. Only rows that are in force now are known."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from psycopg.rows import dict_row

from fishway import db
from fishway.compare.changes.barrier_changes import Barrier, BarrierChange
from fishway.compare.changes.reasons import Reason
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.lifting import CONTROL_M
from fishway.model.natural import FALLS, USER_DEFINITE
from fishway.sources.corrections.fate import place_of
from fishway.sources.kinds import KINDS

Cells = dict[str, Any]
Search = tuple[str, Callable[[Cells], bool]]  # a fix table, and a test of a row

MOST_ROWS = 3


class OwnRows:
    def __init__(self, conn: db.Connection, schema: str) -> None:
        self.conn, self.schema = conn, schema
        is_available = db.value(conn, db.query("sources/corrections/is_available"))
        self._has_origins = is_available and db.table_exists(conn, "fishway", "origins")
        self._rows = cache(self._read)

    def __call__(self, reason: Reason) -> list[str]:
        """The places of up to MOST_ROWS rows, as in `user_barriers_definite.csv, line 7`."""
        places = [
            place_of(table, row)
            for table, fits in self._searches(reason)
            for row in self._rows(table)
            if fits(row["cells"])
        ]
        return list(dict.fromkeys(places))[:MOST_ROWS]

    def _read(self, table: str) -> list[dict[str, Any]]:
        if not self._has_origins:
            return []
        cursor = self.conn.cursor(row_factory=dict_row)
        return cursor.execute(db.query("compare/changes/own_rows"), [KINDS[table].qualified]).fetchall()

    def _searches(self, reason: Reason) -> Iterator[Search]:
        if reason.change and reason.kind in ("lifted", "restored"):
            yield from self._of_lifting(reason.change)
        elif reason.change:
            yield from _of_barrier(reason.change)
            yield from self._of_visit(reason.change)
        elif reason.kind == "known_habitat":
            yield "user_habitat_classification", lambda row: _covers(row, reason)
        elif reason.kind == "presence":
            yield "wsg_species_presence", _has("watershed_group_code", reason.wsg)
        elif reason.kind == "method":
            yield "parameters_habitat_method", _has("watershed_group_code", reason.wsg)
        elif reason.kind == "thresholds" and reason.species:
            yield "parameters_habitat_thresholds", lambda row: _sets(row, reason)

    def _of_visit(self, change: BarrierChange) -> Iterator[Search]:
        """The crew's visit that gives a crossing its present status."""
        if change.after and not change.is_natural:
            statement = db.query("compare/changes/deciding_visit", schema=self.schema)
            visit = db.value(self.conn, statement, [change.after.id, change.after.passability])
            yield "user_assessments", _has("visit_id", visit)

    def _of_lifting(self, change: BarrierChange) -> Iterator[Search]:
        barrier, (ended, new) = change.barrier, change.lifting()
        if ended or (new and new["reason"] == "control"):
            yield "user_barriers_definite_control", _at(barrier)
        if ended:
            yield "observation_exclusions", lambda row: row.get("observation_key") in ended.get("keys", ())
        if new and new["reason"] == "observations":
            seen = self.conn.execute(db.query("compare/changes/observations"), [new["keys"]]).fetchall()
            yield "user_observations", lambda row: any(_is_near(row, *place) for place in seen)
        if new and new["reason"] == "known_habitat":
            statement = db.query("compare/changes/lines_above")
            lines = {
                line
                for (line,) in self.conn.execute(statement, vars(barrier) | {"lines": self._habitat_lines()})
            }
            yield "user_habitat_classification", lambda row: _confirms_above(row, barrier, lines)

    def _habitat_lines(self) -> list[int]:
        return [row["cells"]["blue_line_key"] for row in self._rows("user_habitat_classification")]


def _of_barrier(change: BarrierChange) -> Iterator[Search]:
    barrier, source = change.barrier, change.barrier.barrier_source
    if source not in BUILT_SOURCES:
        yield "user_barrier_points", _at(barrier)
    elif source == USER_DEFINITE:
        yield "user_barriers_definite", _at(barrier)
    elif source in (FALLS, "CABD"):
        yield "cabd_additions", _at(barrier)
        for table in (
            ("cabd_passability_status_updates", "cabd_blkey_xref") if change.after else ("cabd_exclusions",)
        ):
            yield table, _has("cabd_id", barrier.id)
    elif not change.is_natural:
        yield from _of_crossing(change)


def _of_crossing(change: BarrierChange) -> Iterator[Search]:
    crossing = change.barrier

    def by(name: str) -> Callable[[Cells], bool]:
        return _has(name, getattr(crossing, name, None))

    ids = {barrier.id for barrier in (change.before, change.after) if barrier}
    yield "user_tracked_structures", lambda row: row.get("aggregated_crossings_id") in ids
    yield "user_crossings_misc", by("user_crossing_misc_id")
    if crossing.barrier_source == "MODELLED":
        yield "user_modelled_crossing_fixes", by("modelled_crossing_id")
    is_assessment = by("stream_crossing_id")
    if change.after:
        status = _has("user_barrier_status", crossing.passability)
        yield "user_pscis_barrier_status", lambda row: is_assessment(row) and status(row)
    if change.words[0] != "status" or (change.before and change.before.id != crossing.id):
        yield "pscis_modelledcrossings_streams_xref", is_assessment


def _has(column: str, value: object) -> Callable[[Cells], bool]:
    return lambda row: value is not None and row.get(column) == value


def _at(barrier: Barrier) -> Callable[[Cells], bool]:
    return lambda row: _is_near(row, barrier.blue_line_key, barrier.downstream_route_measure)


def _is_near(row: Cells, line: int, measure: float) -> bool:
    given = row.get("downstream_route_measure")
    return row.get("blue_line_key") == line and given is not None and abs(given - measure) < CONTROL_M


def _covers(row: Cells, reason: Reason) -> bool:
    """Whether a row of known habitat is on the line that a reason names, for its species if it has one."""
    is_its_species = reason.species in (None, str(row.get("species_code")).lower())
    return row.get("blue_line_key") == reason.line and is_its_species


def _confirms_above(row: Cells, barrier: Barrier, lines_above: set[int]) -> bool:
    top = row.get("upstream_route_measure") or 0
    is_up_its_line = (
        row.get("blue_line_key") == barrier.blue_line_key and top > barrier.downstream_route_measure
    )
    return 1 in (row.get("spawning"), row.get("rearing")) and (
        is_up_its_line or row.get("blue_line_key") in lines_above
    )


def _sets(row: Cells, reason: Reason) -> bool:
    """Whether the row is the species', and has the values that its thresholds now have."""
    is_its_species = str(row.get("species_code")).lower() == reason.species
    return is_its_species and any(row.get(name) == value for name, value in reason.values)
