"""Every other key names something real, but each crew numbers its own crossings from 1."""

import logging
from collections import defaultdict
from dataclasses import dataclass, replace
from textwrap import shorten

from fishway import db
from fishway.sources.kinds import KINDS
from fishway.sources.ledger.origins import Origin
from fishway.sources.read.records import Record

log = logging.getLogger(__name__)

CROSSINGS = KINDS["user_crossings_misc"]
_ID = CROSSINGS.key[0]
_STEP = 100_000  # so that a crew's number can still be read in the id
_SAME_PLACE_METRES = 10


@dataclass(frozen=True)
class _Crossing:
    origin_id: int
    id: int
    number: int  # in its own file
    line: int | None
    measure: float | None

    def is_at(self, record: Record) -> bool:
        return (
            self.line == record.values["blue_line_key"]
            and self.measure is not None
            and abs(self.measure - record.values["downstream_route_measure"]) <= _SAME_PLACE_METRES
        )


def with_ids(conn: db.Connection, supplied: dict[Origin, list[Record]]) -> dict[Origin, list[Record]]:
    """The records with ids in place of their files' numbers, which are kept as `own_number`.

    A crossing keeps the id that it has. A new one takes the id of another origin's crossing with its number
    and place, and so covers it; or else its number, raised until no other crossing has it.
    """
    found = conn.execute(db.query("sources/load/origins/crossing_numbers"), [CROSSINGS.qualified])
    known = [_Crossing(*row) for row in found]
    result: dict[Origin, list[Record]] = {}
    for origin, records in supplied.items():
        ids = _ids(origin, records, known)
        result[origin] = []
        for record in records:
            number, values = record.values[_ID], record.values
            result[origin].append(replace(record, values=values | {_ID: ids[number], "own_number": number}))
            place = values["blue_line_key"], values["downstream_route_measure"]
            known.append(_Crossing(origin.id, ids[number], number, *place))
    return result


def _ids(origin: Origin, records: list[Record], known: list[_Crossing]) -> dict[int, int]:
    ids = {crossing.number: crossing.id for crossing in known if crossing.origin_id == origin.id}
    own, taken = set(ids.values()), {crossing.id for crossing in known}
    namesakes = defaultdict(list)
    for crossing in known:
        for number in {crossing.number, crossing.id}:
            namesakes[number].append(crossing)

    clashing = []
    for record in records:
        number = record.values[_ID]
        if number in ids:
            continue
        same = [other.id for other in namesakes[number] if other.is_at(record) and other.id not in own]
        if same or number not in taken:
            ids[number] = same[0] if same else number
            own.add(ids[number])
        else:
            clashing.append(number)
    taken |= own
    for number in clashing:
        ids[number] = number
        while ids[number] in taken:
            ids[number] += _STEP
        taken.add(ids[number])
    if clashing and origin.is_users:
        listed = shorten(
            ", ".join(f"{number} is {ids[number]}" for number in clashing), 80, placeholder=" ..."
        )
        log.info(
            "%s: other crossings have the same numbers, so as %s %s.", records[0].sheet.label, _ID, listed
        )
    return ids
