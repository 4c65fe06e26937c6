"""Adding up each group's changed stretches by their reasons. It needs no database."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from fishway.compare.changes.attribution import Attribution
from fishway.compare.changes.change_account import Cause, ChangedReach, Changes, rounded
from fishway.compare.changes.gazetteer import Gazetteer
from fishway.compare.changes.pairing import Pair
from fishway.compare.changes.reasons import UNEXPLAINED, BarrierIndex, Reason
from fishway.compare.changes.stretches import MEASURES, Stretches
from fishway.table import Column, Index, Mask, is_null

STREAMS_DRAWN = 6_000  # behind a map's changes, in all
GROUPS_DRAWN = 12  # of more, only those that changed


class Tally:
    """Call `add` for each group, and then `changes`. With `for_a_map`, geometry is kept too."""

    def __init__(self, pair: Pair, wsgs: Sequence[str], *, for_a_map: bool = False) -> None:
        self.pair, self.wsgs, self.for_a_map = pair, list(wsgs), for_a_map
        self.gazetteer, self._index = Gazetteer(pair), BarrierIndex(pair)
        self._before, self._after = ({code: np.zeros(len(MEASURES)) for code in pair.species} for _ in "ab")
        self._causes: dict[Reason, Cause] = {}
        self._longest_km: dict[Reason, float] = defaultdict(float)
        self._placings: dict[Reason, tuple] = {}
        self._reaches: list[ChangedReach] = []
        self._streams: list = []

    def add(self, stretches: Stretches) -> None:
        attribution, before, after = Attribution(stretches, self._index), stretches.before, stretches.after
        # For each reason: the species, the stretches, and whether each measure went up or down on each.
        found: dict[Reason, list[tuple[str, Index, Column]]] = defaultdict(list)
        for code in self.pair.species:
            self._before[code] += before.total_km(code)
            self._after[code] += after.total_km(code)
            was, now = before.flags(code), after.flags(code)
            for reason, rows in _by_reason(attribution.reasons(code)).items():
                km = after.km[rows] @ now[rows] - before.km[rows] @ was[rows]
                by_species = self._cause(reason).by_species
                by_species[code] = by_species.get(code, 0) + km
                found[reason].append((code, rows, now[rows].astype(int) - was[rows]))
        for reason, parts in found.items():
            self._add_lengths(stretches, reason, parts)
        for reason in attribution.changed_structures():
            self._cause(reason)
        if self.for_a_map and found:
            self._reaches += _reaches(stretches, found)
        if self.for_a_map and (found or len(self.wsgs) <= GROUPS_DRAWN):
            self._streams += _largest_streams(stretches, STREAMS_DRAWN // len(self.wsgs))

    def changes(self, own_rows: Callable[[Reason], list[str]] | None = None) -> Changes:
        """The report, without ranks. `own_rows` gives the user's rows that are behind a reason."""
        unexplained = self._cause(UNEXPLAINED)
        for reason, cause in self._causes.items():
            self._locate(cause)
            cause.rows = own_rows(reason) if own_rows else []
        causes = [cause for cause in self._causes.values() if cause is not unexplained]
        causes.sort(key=lambda cause: (-rounded(cause.size_km), cause.reason.what, cause.reason.id or ""))
        for code in self.pair.species:
            explained = sum(cause.by_species.get(code, 0) for cause in causes)
            unexplained.by_species[code] = self._after[code] - self._before[code] - explained
        names = {code: self.pair.name_of(code) for code in self.pair.species}
        return Changes(
            *(self.pair.after.name, self.pair.before.name, self.wsgs, names, self._before, self._after),
            *(causes, unexplained, self.gazetteer.srid),
            reaches=self._reaches,
            streams=self._streams,
        )

    def _cause(self, reason: Reason) -> Cause:
        return self._causes.setdefault(reason, Cause(reason))

    def _add_lengths(
        self, stretches: Stretches, reason: Reason, parts: list[tuple[str, Index, Column]]
    ) -> None:
        cause = self._causes[reason]
        gained, lost = (
            np.unique(np.concatenate([rows[_direction(moves) == sign] for _, rows, moves in parts]))
            for sign in (1, -1)
        )
        cause.gained_km += stretches.after.km[gained].sum()
        cause.lost_km += stretches.before.km[lost].sum()
        if reason.change:
            return
        rows = np.union1d(gained, lost)
        lines, line_of = np.unique(stretches.line[rows], return_inverse=True)
        km = np.bincount(line_of, stretches.end[rows] - stretches.start[rows]) / 1000
        if km.max() > self._longest_km[reason]:
            self._longest_km[reason] = km.max()
            lowest = rows[line_of == km.argmax()][:1]
            position = (
                lines[km.argmax()],
                stretches.start[lowest[0]],
                stretches.places.wscode_ltree[lowest[0]],
            )
            self._placings[reason] = (
                stretches.wsg,
                *position,
                shapely.get_point(stretches.shapes(lowest)[0], 0),
            )

    def _locate(self, cause: Cause) -> None:
        point = None
        if change := cause.reason.change:
            cause.place, point = (
                self.gazetteer.of_barrier(change.barrier),
                shapely.from_wkb(change.barrier.geom),
            )
        elif placing := self._placings.get(cause.reason):
            cause.place, point = self.gazetteer.place(*placing), placing[-1]
        cause.point = None if point is None else (point.x, point.y)


def _by_reason(reasons: Column) -> dict[Reason, Index]:
    rows = defaultdict(list)
    for row in np.flatnonzero(~is_null(reasons)).tolist():
        rows[reasons[row]].append(row)
    return {reason: np.array(each) for reason, each in rows.items()}


def _direction(moves: Column) -> Column:
    """1 for a gain and -1 for a loss, by the first of MEASURES that changed."""
    return moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)]


def _reaches(
    stretches: Stretches, found: dict[Reason, list[tuple[str, Index, Column]]]
) -> list[ChangedReach]:
    """A row for each stretch and way of changing, with the species that changed in that way."""
    species = defaultdict(list)
    for reason, parts in found.items():
        for code, rows, moves in parts:
            for row, its_moves in zip(rows.tolist(), moves.tolist(), strict=True):
                species[row, reason, tuple(its_moves)].append(code)
    rows = np.unique([row for row, _, _ in species])
    shapes, names = (
        dict(zip(rows.tolist(), stretches.shapes(rows), strict=True)),
        stretches.either("gnis_name"),
    )
    return [
        ChangedReach(
            *(reason, stretches.wsg, int(stretches.line[row]), stretches.start[row], stretches.end[row]),
            *(names[row], ";".join(codes), _measures(np.array(moves) > 0), _measures(np.array(moves) < 0)),
            shapes[row],
        )
        for (row, reason, moves), codes in species.items()
    ]


def _measures(chosen: Mask) -> str:
    return ";".join(measure for measure, is_chosen in zip(MEASURES, chosen, strict=True) if is_chosen)


def _largest_streams(stretches: Stretches, most: int) -> list:
    """The lines of the highest stream orders, in whole orders, that come to about `most` segments."""
    half = stretches.after if len(stretches.after.segments) else stretches.before
    orders = np.nan_to_num(half.segments.columns.get("stream_order", np.ones(len(half.segments))))
    lowest = np.sort(orders)[::-1][: max(most, 1)].min()
    return half.shapes[orders >= lowest].tolist()
