"""Statuses that a restoration plan's lists give, and those of fixes that call a crossing by another of its ids."""

import re
from types import SimpleNamespace

from fishway.model import statuses
from fishway.source_tables import MODELLED_IDS_FROM, USER_IDS_FROM
from fishway.table import Table, is_null, lookup, objects

# Each is applied after those before it, and so outranks them.
_RULINGS = ("FIX", "CONFIRMED", "NON-ACTIONABLE", "EXCLUDED", "REHABILITATED")
_PSCIS_DIGITS = 6  # a reference that is no longer could be the PSCIS id of some other crossing


def with_rulings(crossings: Table, visits: Table, rulings: Table) -> Table:
    """The crossings with the `barrier_status` and `pscis_status` that the input `crossing_rulings` gives them."""
    if not len(rulings):
        return crossings
    row_of = rows_by_id(crossings, visits)
    status, progress = crossings.barrier_status.copy(), crossings.pscis_status.copy()
    rulings = rulings.assign(barrier_status=statuses.in_capitals(rulings.barrier_status))
    mildest_first = -lookup(rulings.barrier_status, objects(statuses.STATUSES))
    for ruling in rulings.sort(lookup(rulings.ruling, objects(_RULINGS)), mildest_first).rows():
        row = next((row_of[each] for each in _ids(ruling) if each in row_of), None)
        if row is None:
            continue
        if ruling.ruling == "FIX":
            # A fix under the province's own id has been applied already, and stands.
            is_open = crossings.crossing_source[row] == "PSCIS" and crossings.status_fix[row] is None
            if is_open and ruling.barrier_status in statuses.STATUSES:
                status[row] = ruling.barrier_status
        elif ruling.ruling == "EXCLUDED":
            status[row] = "PASSABLE"
        elif ruling.ruling == "REHABILITATED":
            progress[row] = "REMEDIATED"
            if not _is_visited_since(crossings.pscis_assessment_date[row], ruling):
                status[row] = "PASSABLE"
        elif status[row] != "PASSABLE":
            status[row] = "BARRIER"
    return crossings.assign(barrier_status=status, pscis_status=progress)


def _ids(ruling: SimpleNamespace) -> list[str]:
    if ruling.modelled_crossing_id > 0:
        return [ruling.named_id, str(int(ruling.modelled_crossing_id) + MODELLED_IDS_FROM)]
    return [ruling.named_id]


def rows_by_id(crossings: Table, visits: Table) -> dict[str, int]:
    """The row of `crossings` for each id that it has had in the results, and for each long reference of a crew."""
    current = {crossing_id: row for row, crossing_id in enumerate(crossings.aggregated_crossings_id.tolist())}
    visits = visits.assign(row=lookup(visits.aggregated_crossings_id, crossings.aggregated_crossings_id))
    visits = visits.take(visits.row >= 0)
    found = {
        visit.crew_reference: visit.row
        for visit in visits.rows()
        if len(visit.crew_reference or "") > _PSCIS_DIGITS
    }
    for reference, row in list(found.items()):
        if re.fullmatch("[0-9]{7,8}", reference):  # a modelled crossing's, even if the model lacks that
            found.setdefault(str(int(reference) + MODELLED_IDS_FROM), row)
    own_rows = list(range(len(crossings)))
    for numbers, rows in (
        (crossings.modelled_crossing_id + MODELLED_IDS_FROM, own_rows),
        (crossings.user_crossing_misc_id + USER_IDS_FROM, own_rows),
        (visits.site_number, visits.row.tolist()),
        (visits.stream_crossing_id, visits.row.tolist()),
    ):
        given = zip(numbers.tolist(), rows, is_null(numbers).tolist(), strict=True)
        found |= {str(int(number)): row for number, row, is_blank in given if not is_blank}
    return found | current


def _is_visited_since(visited_on: str | None, repair: SimpleNamespace) -> bool:
    """Lists give the first of January where only the year is known."""
    if not visited_on or not repair.rehabilitated_date:
        return False
    return visited_on > repair.rehabilitated_date.replace("-01-01", "-12-31")
