"""Giving each changed stretch one reason, for one species at a time.

A reason is given only on evidence: something that the rules read must differ between the sides, at a place
from which it can reach the stretch. A result that was edited by hand has no such evidence.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from fishway.compare.changes import reasons
from fishway.compare.changes.cuts import Cuts
from fishway.compare.changes.knock_on import knock_on
from fishway.compare.changes.reasons import ACCESS, HABITAT, UNEXPLAINED, BarrierIndex, Reason
from fishway.compare.changes.stretches import STAGES, Stretches
from fishway.compare.changes.way_down import WayDown
from fishway.model.access import ABSENT
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Column, Mask, objects

EVERYWHERE = True


class _Reasons:
    """A reason for each `wanted` stretch. The first that is offered for a stretch stays."""

    def __init__(self, wanted: Mask) -> None:
        self.given, self.open = objects([None] * len(wanted)), wanted.copy()

    def offer(self, rows: Mask | bool, reason: Reason | None) -> None:
        if reason:
            self.given[rows & self.open] = reason
            self.open &= ~np.asarray(rows)

    def ask(self, rows: Mask | bool, reason_for: Callable[[int], Reason | None]) -> None:
        for row in np.flatnonzero(rows & self.open).tolist():
            if reason := reason_for(row):
                self.given[row], self.open[row] = reason, False


class Attribution:
    def __init__(self, stretches: Stretches, index: BarrierIndex) -> None:
        self.stretches, self.pair, self.wsg = stretches, stretches.pair, stretches.wsg
        self.before, self.after = stretches.before, stretches.after
        self.way_down = WayDown(stretches, index)
        self.cuts = Cuts(self.way_down)

    def reasons(self, code: str) -> Column:
        """The reason for each stretch that counts differently for the species, and None for the others."""
        access, spawning, rearing, connected = (self.before.flags(code) != self.after.flags(code)).T
        found = _Reasons(access | spawning | rearing)
        if found.open.any():
            self._in_place(code, found)
        if found.open.any():
            self._from_elsewhere(code, found)
        found.offer(EVERYWHERE, UNEXPLAINED)

        found.open = connected & ~(access | spawning | rearing)
        was_cut_off, is_cut_off = (
            half.rows[BARRIERS_BELOW].astype(bool) for half in (self.before, self.after)
        )
        found.ask(was_cut_off != is_cut_off, self.way_down.structure)
        found.offer(EVERYWHERE, reasons.of_presence(self.pair, self.wsg, code))
        found.offer(EVERYWHERE, reasons.of_rules(self.pair, self.wsg, code, HABITAT) or UNEXPLAINED)
        return found.given

    def changed_structures(self) -> list[Reason]:
        """Structures below habitat that became barriers, or ceased to be, whether or not that moved any km."""
        columns = [f"{stage}_{code}" for code in self.pair.species for stage in STAGES]
        return self.way_down.changed_structures(
            np.any([self.after.codes(name) > 0 for name in columns], axis=0)
        )

    def _in_place(self, code: str, found: _Reasons) -> None:
        """What differs at the stretch itself, or on its way down."""
        pair, wsg, stretches = self.pair, self.wsg, self.stretches
        found.offer(self.before.exists != self.after.exists, reasons.of_missing_stream(pair, wsg))
        self._of_access(code, found)
        found.offer(EVERYWHERE, reasons.of_presence(pair, wsg, code))
        found.offer(EVERYWHERE, reasons.of_method(pair, wsg))
        known_differs, gradient_differs = stretches.known_differs(code), stretches.differ("gradient")
        if pair.may_differ(wsg, "known_habitat"):
            found.ask(known_differs, self._known_habitat)
        found.offer(stretches.network_differs, reasons.of_streams(wsg))
        found.offer(stretches.differ("channel_width"), Reason("widths", f"channel widths changed in {wsg}"))
        found.offer(stretches.differ("mad_m3s"), Reason("discharge", f"discharge changed in {wsg}"))
        found.ask(stretches.is_recut & (gradient_differs | known_differs), partial(self.cuts.reason, code))
        found.offer(gradient_differs, reasons.of_streams(wsg))

    def _of_access(self, code: str, found: _Reasons) -> None:
        pair, wsg = self.pair, self.wsg
        before, after = self.before.codes(f"access_{code}"), self.after.codes(f"access_{code}")
        presence = reasons.of_presence(pair, wsg) or reasons.of_unrecorded_presence(pair, wsg)
        found.offer((before == ABSENT) != (after == ABSENT), presence)
        differs = (before > 0) != (after > 0)
        found.ask(differs, partial(self.way_down.closing_barrier, code))
        if (differs & found.open).any():
            for is_closed, reason in self.way_down.unlisted_barriers(code):
                found.offer(differs & is_closed, reason)
        found.offer(differs, reasons.of_rules(pair, wsg, code, ACCESS) or UNEXPLAINED)

    def _from_elsewhere(self, code: str, found: _Reasons) -> None:
        """Habitat that changed though nothing at its own place did."""
        pair, wsg = self.pair, self.wsg
        found.offer(EVERYWHERE, reasons.of_thresholds(pair, wsg, code))
        found.offer(EVERYWHERE, reasons.of_rules(pair, wsg, code, HABITAT))
        if not found.open.any():
            return
        seeds = _Reasons(~found.open)
        self._in_place(code, seeds)
        seeds.ask(self.stretches.is_recut, partial(self.cuts.reason, code))
        found.ask(EVERYWHERE, knock_on(self.stretches, code, found.open, seeds.given).item)
        if pair.differs(wsg, "waterbodies") or pair.differs(wsg, "large_lakes"):
            found.offer(EVERYWHERE, Reason("lakes", f"lakes or wetlands changed in {wsg}"))
        found.offer(EVERYWHERE, reasons.of_version(pair, wsg))
        if self.before.has_modelled_spawning(code) != self.after.has_modelled_spawning(code):
            found.offer(EVERYWHERE, reasons.of_unrecorded_presence(pair, wsg))

    def _known_habitat(self, row: int) -> Reason:
        line = int(self.stretches.line[row])
        return reasons.of_known_habitat(line, self.stretches.known_habitat_changes[line])
