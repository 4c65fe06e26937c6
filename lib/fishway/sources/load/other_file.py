"""Whether a path now holds some other crew's file, for the tables in which a key alone cannot tell."""

from typing import Any

from fishway import db
from fishway.sources.kinds import STREAMS, VISITS, Kind
from fishway.sources.ledger import registry
from fishway.sources.ledger.origins import Origin
from fishway.sources.load.crossing_numbers import CROSSINGS
from fishway.sources.read.records import Record

KINDS_TOLD_BY_PLACE = (CROSSINGS, VISITS)
_CORRECTION_METRES = 500  # further than this, a row has not been corrected but is of another place
_TELLING_LABEL = 5  # characters; every crew has a site 1


def is_another_file(conn: db.Connection, kind: Kind, origin: Origin, records: list[Record]) -> bool:
    """Whether the origin has rows, and none of the `records` is one of them or a correction of one."""
    statement = (
        "SELECT coalesce(own_number, key), cells FROM fishway.origin_rows"
        " WHERE origin_id = %s AND cells IS NOT NULL"
    )
    held: dict[int, dict[str, Any]] = dict(conn.execute(statement, [origin.id]).fetchall())
    if not held or not records:
        return False
    if kind is VISITS:
        known = {mark for cells in held.values() for mark in _marks(cells)}
        return all(known.isdisjoint(_marks(record.values)) for record in records)
    pairs = [
        (held[number], record.values) for record in records if (number := record.values[kind.key[0]]) in held
    ]
    return not _any_stays_near(conn, pairs)


def _marks(visit: dict[str, Any]) -> set[object]:
    """What a visit keeps when its coordinates are corrected, or its PSCIS id is added."""
    labels = [str(visit.get(column) or "") for column in ("crew_reference", "stream_crossing_id")]
    day = str(visit["assessment_date"])
    return {visit["site_number"], *((day, label) for label in labels if len(label) >= _TELLING_LABEL)}


def _any_stays_near(conn: db.Connection, pairs: list[tuple[dict[str, Any], dict[str, Any]]]) -> bool:
    moves = [
        [row[column] for row in pair for column in ("blue_line_key", "downstream_route_measure")]
        for pair in pairs
    ]
    if not moves or not registry.exists(conn, STREAMS):
        return bool(moves)
    columns = [list(map(float, column)) for column in zip(*moves, strict=True)]
    return db.value(conn, db.query("sources/load/origins/any_stays_near"), [*columns, _CORRECTION_METRES])
