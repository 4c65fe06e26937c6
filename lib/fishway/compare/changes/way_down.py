"""Why a barrier lies below a stretch on one side and not on the other."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from fishway.compare.changes import reasons
from fishway.compare.changes.barrier_changes import Barrier, BarrierChange, stops
from fishway.compare.changes.reasons import ACCESS, BarrierIndex, Reason
from fishway.compare.changes.stretches import Stretches
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.access import BLOCKED, TOLERANCE_M
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Mask, Table, objects


class WayDown:
    """The barriers of one group and of those that it drains through."""

    def __init__(self, stretches: Stretches, index: BarrierIndex) -> None:
        self.stretches, self.index = stretches, index
        self.pair, self.wsg = stretches.pair, stretches.wsg
        self.before, self.after = stretches.before, stretches.after
        self.groups = [self.wsg, *self.pair.below(self.wsg)]
        self._why_listed = cache(self._find_why_listed)

    @cached_property
    def changes(self) -> dict[str, list[BarrierChange]]:
        """The changed barriers, by their ids in segments' lists."""
        return self.index.by_listed_id(self.groups)

    def closing_barrier(self, code: str, row: int) -> Reason | None:
        """The lowest natural barrier on the side where the stretch is closed: the other side has none."""
        is_new = self.after.rows[f"access_{code}"][row] <= BLOCKED
        closed = self.after if is_new else self.before
        listed = closed.listed(self.pair.access_list(closed.edition, code), row)
        if not listed:
            return None
        return self._why_listed(listed[-1], code, is_new, self.stretches.network_differs[row])

    def structure(self, row: int) -> Reason | None:
        """The lowest of the new barriers, which would cut it off alone; or the highest of those that went."""
        new, gone = self.after.listed(BARRIERS_BELOW, row), self.before.listed(BARRIERS_BELOW, row)
        name = new[-1] if new else gone[0]
        return self._why_listed(name, None, bool(new), self.stretches.network_differs[row])

    def unlisted_barriers(self, code: str) -> Iterator[tuple[Mask, Reason]]:
        """Each changed barrier of the user's own, with the stretches that it closes.

        One that stops only some species of an access model is in no list, so it is found by its place.
        """
        changes = (change for wsg in self.groups for change in self.index.of_group(wsg))
        for change in changes:
            for barrier, half in ((change.before, self.before), (change.after, self.after)):
                if barrier and barrier.barrier_source not in BUILT_SOURCES and stops(barrier, code):
                    is_closed = self._above(barrier) & (half.codes(f"access_{code}") == BLOCKED)
                    yield is_closed, reasons.of_barrier(self.pair, self.wsg, code, change)

    def changed_structures(self, rows: Mask) -> list[Reason]:
        """The structures below these stretches that became barriers, or ceased to be."""
        rows = rows & self.stretches.differ(BARRIERS_BELOW)
        names: set[str] = set()
        lists = zip(
            self.before.rows[BARRIERS_BELOW][rows], self.after.rows[BARRIERS_BELOW][rows], strict=True
        )
        for before, after in set(lists):
            names |= set((before or "").split(";")) ^ set((after or "").split(";"))
        return [
            reasons.of_barrier(self.pair, self.wsg, "", change)
            for name in sorted(names)
            for change in self.changes.get(name, ())
            if change.blocks_differently and not change.is_natural
        ]

    def _find_why_listed(self, name: str, code: str | None, is_new: bool, is_rerouted: bool) -> Reason | None:
        """Why a barrier is in a list on one side only. `code` is the species, or None for a structure."""
        pair, wsg = self.pair, self.wsg
        for change in self.changes.get(name, ()):
            listed = change.after if is_new else change.before
            if listed and (stops(listed, code) if code else listed.id == name and not change.is_natural):
                return reasons.of_barrier(pair, wsg, code or "", change)
        if is_rerouted:
            return reasons.of_streams(wsg)
        if rules := reasons.of_rules(pair, wsg, code or pair.species[0], ACCESS):
            return rules
        if pair.differs(wsg, "run_groups"):
            return Reason("run_groups", f"the run groups below {wsg} changed")
        if name in pair.start_points(pair.after if is_new else pair.before).barriers.id.tolist():
            return Reason("start_points", f"the start points of crossing {name} changed", name)
        if not all(map(self.index.is_known, self.groups)):
            return self.index.from_list_alone(name, code, is_new, self.groups)
        if redrawn := [each for each in self.groups if pair.differs(each, "features")]:
            return reasons.of_streams(redrawn[0])
        return reasons.of_version(pair, wsg)

    def _above(self, barrier: Barrier) -> Mask:
        place = Table(
            blue_line_key=np.array([barrier.blue_line_key]),
            downstream_route_measure=np.array([barrier.downstream_route_measure]),
            wscode_ltree=objects([barrier.wscode_ltree]),
            localcode_ltree=objects([barrier.localcode_ltree]),
        )
        at_stretches, at_barrier = positions(self.stretches.places, place)
        return downstream(at_stretches, at_barrier, TOLERANCE_M, inclusive=True).any()
