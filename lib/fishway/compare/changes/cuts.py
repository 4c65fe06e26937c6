"""What cut a segment on one side only. Its parts then have other gradients, so their habitat can change."""

from collections import defaultdict
from functools import cached_property

from fishway.compare.changes import reasons
from fishway.compare.changes.barrier_changes import BarrierChange
from fishway.compare.changes.reasons import ACCESS, Reason
from fishway.compare.changes.stretches import natural_lists
from fishway.compare.changes.way_down import WayDown
from fishway.compare.sides import POSITION as EXTENT
from fishway.model.access import TOLERANCE_M

# A point within a metre of another cut does not make one of its own, and cuts are at whole metres.
_CUT_M = 2 * TOLERANCE_M


class Cuts:
    def __init__(self, way_down: WayDown) -> None:
        self.way_down, self.stretches = way_down, way_down.stretches
        self.pair, self.wsg = way_down.pair, way_down.wsg
        self.halves = way_down.before, way_down.after

    def reason(self, code: str, row: int) -> Reason:
        """Barriers, crossings, observations and the ends of known habitat all cut."""
        pair, wsg, line = self.pair, self.wsg, int(self.stretches.line[row])
        if change := self._barrier_at_the_cut(row) or self._barrier_below(row):
            return reasons.of_barrier(pair, wsg, code, change)
        known = reasons.of_known_habitat(line, self.stretches.known_habitat_changes.get(line, []))
        if pair.may_differ(wsg, "known_habitat") and line in self.stretches.known_habitat_changes:
            return known
        if listed := self._listed_beside(row):
            return listed
        if pair.differs(wsg, "observations"):
            return Reason("observations", f"observations changed in {wsg}, and cut the streams differently")
        if pair.differs(wsg, "known_habitat"):
            return known
        if pair.differs(wsg, "features"):
            return reasons.of_streams(wsg)
        settings = reasons.of_presence(pair, wsg) or reasons.of_rules(pair, wsg, code, ACCESS)
        return settings or Reason("cuts", f"streams are cut differently in {wsg}")

    @cached_property
    def _changes_by_line(self) -> dict[int, list[tuple[float, BarrierChange]]]:
        found = defaultdict(list)
        for change in self.way_down.index.of_group(self.wsg):
            for barrier in filter(None, (change.before, change.after)):
                found[barrier.blue_line_key].append((barrier.downstream_route_measure, change))
        return dict(found)

    def _barrier_at_the_cut(self, row: int) -> BarrierChange | None:
        before, after = ({half.rows[name][row] for name in EXTENT[1:]} for half in self.halves)
        for measure, change in self._changes_by_line.get(int(self.stretches.line[row]), ()):
            if any(abs(measure - cut) <= _CUT_M for cut in before ^ after):
                return change
        return None

    def _barrier_below(self, row: int) -> BarrierChange | None:
        """Only the lowest natural barriers cut, so one that comes or goes changes the cuts above it."""
        for column in natural_lists(self.pair, self.pair.after):
            before, after = (set(half.listed(column, row)) for half in self.halves)
            for name in sorted(before ^ after):
                if changes := self.way_down.changes.get(name):
                    return changes[0]
        return None

    def _listed_beside(self, row: int) -> Reason | None:
        """Without both tables of barriers, a cut can still be told by what it closed or opened above it."""
        if self.way_down.index.is_known(self.wsg):
            return None
        lines = self.stretches.line
        for each in range(row, min(row + 2, len(lines))):
            for code in self.pair.species:
                before, after = (half.rows[f"access_{code}"][each] > 0 for half in self.halves)
                if lines[each] == lines[row] and before != after:
                    return self.way_down.closing_barrier(code, each)
        return None
