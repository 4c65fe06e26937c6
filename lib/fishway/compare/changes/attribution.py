"""Giving each changed stretch one reason, for one species at a time.

A reason is given only on evidence: something that the rules read must differ between the sides, at a place
from which it can reach the stretch. A result that was edited by hand has no such evidence.
"""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from fishway.compare.changes import reasons
from fishway.compare.changes.barrier_changes import BarrierChange, stops
from fishway.compare.changes.knock_on import knock_on
from fishway.compare.changes.reasons import ACCESS, HABITAT, UNEXPLAINED, BarrierIndex, Reason
from fishway.compare.changes.stretches import NETWORK, STAGES, Half, Stretches, natural_lists
from fishway.compare.overlay import ROUNDING_M
from fishway.compare.sides import POSITION as EXTENT
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.access import ABSENT, TOLERANCE_M
from fishway.model.placing import POSITION
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Column, Mask, Table, objects

# A point within a metre of another cut does not make one of its own, and cuts are at whole metres.
_CUT_M = 2 * TOLERANCE_M


class _Reasons:
    """A reason for each stretch. The first that is offered for a stretch stays."""

    def __init__(self, wanted: Mask) -> None:
        self.given, self.open = objects([None] * len(wanted)), wanted.copy()

    def offer(self, rows: Mask | bool, reason: Reason | None) -> None:
        if reason:
            self.given[rows & self.open] = reason
            self.open &= ~np.asarray(rows)

    def ask(self, rows: Mask, reason_for: Callable[[int], Reason | None]) -> None:
        for row in np.flatnonzero(rows & self.open).tolist():
            if reason := reason_for(row):
                self.given[row], self.open[row] = reason, False


class Attribution:
    def __init__(self, stretches: Stretches, index: BarrierIndex) -> None:
        self.stretches, self.index = stretches, index
        self.pair, self.wsg = stretches.pair, stretches.wsg
        self.before, self.after = stretches.before, stretches.after
        self._listed_reason = cache(self._reason_for_listed)

    def reasons(self, code: str) -> Column:
        """The reason for each stretch that counts differently for the species, and None for the others."""
        access, spawning, rearing, connected = (self.before.flags(code) != self.after.flags(code)).T
        found = _Reasons(access | spawning | rearing)
        if found.open.any():
            self._in_place(code, found)
        if found.open.any():
            self._from_elsewhere(code, found)
        found.offer(True, UNEXPLAINED)

        found.open = connected & ~(access | spawning | rearing)
        if found.open.any():
            found.ask(self._is_open(self.before) != self._is_open(self.after), self._structure)
            found.offer(True, reasons.of_presence(self.pair, self.wsg, code))
            found.offer(True, reasons.of_rules(self.pair, self.wsg, code, HABITAT))
            found.offer(True, UNEXPLAINED)
        return found.given

    def idle_changes(self) -> list[Reason]:
        """Structures below habitat that became barriers, or ceased to be, whether or not that moved any km."""
        is_habitat = np.zeros(len(self.stretches), dtype=bool)
        for code in self.pair.species:
            is_habitat |= self.after.flags(code)[:, 1:3].any(axis=1)
        rows = is_habitat & self.stretches.differ(BARRIERS_BELOW)
        lists = {
            *zip(self.before.rows[BARRIERS_BELOW][rows], self.after.rows[BARRIERS_BELOW][rows], strict=True)
        }
        ids = {
            name for one, other in lists for name in {*(one or "").split(";")} ^ {*(other or "").split(";")}
        }
        return [
            reasons.of_barrier(self.pair, self.wsg, "", change)
            for name in sorted(ids)
            for change in self._changes.get(name, ())
            if change.blocks_differently and not change.is_natural
        ]

    def _in_place(self, code: str, found: _Reasons) -> None:
        """What differs at the stretch itself, or on its way down."""
        pair, wsg, differ = self.pair, self.wsg, self.stretches.differ
        on_one_side = self.before.exists != self.after.exists
        found.offer(on_one_side, self._missing_stream)
        before, after = self.before.codes(f"access_{code}"), self.after.codes(f"access_{code}")
        unrecorded = Reason("presence", f"species presence in {wsg} changed", wsg=wsg)
        presence = reasons.of_presence(pair, wsg) if pair.inputs(wsg, "presence") else unrecorded
        found.offer((before == ABSENT) != (after == ABSENT), presence)
        access = (before > 0) != (after > 0)
        found.ask(access, lambda row: self._closing_barrier(code, row))
        self._own_barriers(code, access, found)
        found.offer(access, reasons.of_rules(pair, wsg, code, ACCESS) or UNEXPLAINED)

        found.offer(True, reasons.of_presence(pair, wsg, code))
        found.offer(True, reasons.of_method(pair, wsg))
        if pair.may_differ(wsg, "known_habitat"):
            found.ask(self._known_differs(code), self._known_habitat)
        found.offer(self._network_differs, reasons.of_streams(wsg))
        found.offer(differ("channel_width"), Reason("widths", f"channel widths changed in {wsg}"))
        found.offer(differ("mad_m3s"), Reason("discharge", f"discharge changed in {wsg}"))
        found.ask(
            self._is_recut & (differ("gradient") | self._known_differs(code)),
            lambda row: self._cut(code, row),
        )
        found.offer(differ("gradient") & ~self._is_recut, reasons.of_streams(wsg))

    def _from_elsewhere(self, code: str, found: _Reasons) -> None:
        """Habitat that changed though nothing at its own place did."""
        pair, wsg = self.pair, self.wsg
        found.offer(True, reasons.of_thresholds(pair, wsg, code))
        found.offer(True, reasons.of_rules(pair, wsg, code, HABITAT))
        if not found.open.any():
            return
        seeds = _Reasons(~found.open)
        self._in_place(code, seeds)
        seeds.ask(self._is_recut, lambda row: self._cut(code, row))
        followed = knock_on(self.stretches, code, found.open, seeds.given)
        found.ask(found.open, followed.__getitem__)
        if pair.differs(wsg, "waterbodies") or pair.differs(wsg, "large_lakes"):
            found.offer(True, Reason("lakes", f"lakes or wetlands changed in {wsg}"))
        found.offer(True, reasons.of_version(pair, wsg))
        if not pair.inputs(wsg, "presence") and self._has_modelled(self.before, code) != self._has_modelled(
            self.after, code
        ):
            found.offer(True, Reason("presence", f"species presence in {wsg} changed", wsg=wsg))

    @cached_property
    def _missing_stream(self) -> Reason:
        if self.wsg not in self.pair.after.groups:
            return Reason("group", f"group {self.wsg} is lost", self.wsg)
        if self.wsg not in self.pair.before.groups:
            return Reason("group", f"group {self.wsg} is new", self.wsg)
        return reasons.of_streams(self.wsg)

    @cached_property
    def _way_down(self) -> list[str]:
        return [self.wsg, *self.pair.below(self.wsg)]

    @cached_property
    def _changes(self) -> dict[str, list[BarrierChange]]:
        return self.index.by_listed_id(self._way_down)

    @cached_property
    def _network_differs(self) -> Mask:
        return np.any([self.stretches.differ(name) for name in NETWORK], axis=0)

    @cached_property
    def _is_recut(self) -> Mask:
        apart = [np.abs(self.before.rows[name] - self.after.rows[name]) for name in EXTENT[1:]]
        return np.any(np.array(apart) > ROUNDING_M, axis=0)

    def _closing_barrier(self, code: str, row: int) -> Reason | None:
        """The lowest natural barrier on the side where the stretch is closed: the other side has none."""
        closed = self.before if self.after.rows[f"access_{code}"][row] > 0 else self.after
        listed = closed.listed(self.pair.access_list(closed.edition, code), row)
        return (
            self._listed_reason(listed[-1], code, closed is self.after, self._network_differs[row])
            if listed
            else None
        )

    def _structure(self, row: int) -> Reason | None:
        """The lowest of the new barriers, which would cut it off alone; or the last of those that went."""
        if listed := self.after.listed(BARRIERS_BELOW, row):
            return self._listed_reason(listed[-1], None, True, self._network_differs[row])
        return self._listed_reason(
            self.before.listed(BARRIERS_BELOW, row)[0], None, False, self._network_differs[row]
        )

    def _reason_for_listed(
        self, name: str, code: str | None, is_new: bool, is_rerouted: bool
    ) -> Reason | None:
        """Why a barrier is in a list on one side only. `code` is the species, or None for a structure."""
        pair, wsg = self.pair, self.wsg
        for change in self._changes.get(name, ()):
            listed = change.after if is_new else change.before
            if listed and (stops(listed, code) if code else listed.id == name and not change.is_natural):
                return reasons.of_barrier(pair, wsg, code or "", change)
        if is_rerouted:
            return reasons.of_streams(wsg)
        if rules := reasons.of_rules(pair, wsg, code or pair.species[0], ACCESS) or reasons.of_version(
            pair, wsg
        ):
            return rules
        if pair.differs(wsg, "run_groups"):
            return Reason("run_groups", f"the run groups below {wsg} changed")
        if any(
            name == each.id
            for each in pair.start_points(
                self.after.edition if is_new else self.before.edition
            ).barriers.rows()
        ):
            return Reason("start_points", f"the start points of crossing {name} changed", name)
        if not all(map(self.index.is_known, self._way_down)):
            return self.index.from_list_alone(name, code, is_new, self._way_down)
        if any(pair.differs(each, "features") for each in self._way_down):
            return reasons.of_streams(next(each for each in self._way_down if pair.differs(each, "features")))
        return None

    def _own_barriers(self, code: str, rows: Mask, found: _Reasons) -> None:
        """A user's barrier that stops only some species of an access model is in no list, so go by its place."""
        if not (rows & found.open).any():
            return
        for change in (change for wsg in self._way_down for change in self.index.of_group(wsg)):
            for barrier, half in ((change.before, self.before), (change.after, self.after)):
                if barrier and barrier.barrier_source not in BUILT_SOURCES and stops(barrier, code):
                    place = Table(**{name: _one(getattr(barrier, name)) for name in POSITION})
                    is_above = downstream(
                        *positions(self.stretches.places, place), TOLERANCE_M, inclusive=True
                    ).any()
                    is_closed = half.codes(f"access_{code}") == 0
                    found.offer(
                        rows & is_above & is_closed, reasons.of_barrier(self.pair, self.wsg, code, change)
                    )

    def _known_differs(self, code: str) -> Mask:
        differ = [
            _known(self.before.codes(f"{stage}_{code}")) != _known(self.after.codes(f"{stage}_{code}"))
            for stage in STAGES
        ]
        return np.any(differ, axis=0)

    def _known_habitat(self, row: int) -> Reason:
        line = int(self.stretches.line[row])
        codes = self._lines_of_known_habitat.get(line, [])
        what = f"known habitat changed{' for ' if codes else ''}{', '.join(codes)}"
        return Reason("known_habitat", what, line=line, species=codes[0] if len(codes) == 1 else None)

    @cached_property
    def _lines_of_known_habitat(self) -> dict[int, list[str]]:
        """The lines on which what is known differs, and the species that it differs for."""
        found: dict[int, list[str]] = {}
        for code in self.pair.species:
            for line in set(self.stretches.line[self._known_differs(code)].tolist()):
                found.setdefault(line, []).append(code)
        return found

    @cached_property
    def _changes_by_line(self) -> dict[int, list[tuple[float, BarrierChange]]]:
        found: dict[int, list[tuple[float, BarrierChange]]] = {}
        for change in self.index.of_group(self.wsg):
            for barrier in filter(None, (change.before, change.after)):
                found.setdefault(barrier.blue_line_key, []).append((barrier.downstream_route_measure, change))
        return found

    def _cut(self, code: str, row: int) -> Reason | None:
        """What cut the stretch's segment on one side only, which gives its parts other gradients."""
        pair, wsg, line = self.pair, self.wsg, int(self.stretches.line[row])
        before, after = ({half.rows[name][row] for name in EXTENT[1:]} for half in (self.before, self.after))
        for measure, change in self._changes_by_line.get(line, ()):
            if any(abs(measure - cut) <= _CUT_M for cut in before ^ after):
                return reasons.of_barrier(pair, wsg, code, change)
        # Only the lowest natural barriers cut, so one that comes or goes changes the cuts above it.
        for column in natural_lists(pair, self.after.edition):
            was, now = self.before.listed(column, row), self.after.listed(column, row)
            for name in sorted({*was} ^ {*now}):
                for change in self._changes.get(name, ()):
                    return reasons.of_barrier(pair, wsg, code, change)
        may_be_known = pair.may_differ(wsg, "known_habitat")
        if may_be_known and line in self._lines_of_known_habitat:
            return self._known_habitat(row)
        if pair.differs(wsg, "observations"):
            return Reason("observations", f"observations changed in {wsg}, and cut the streams differently")
        if pair.differs(wsg, "known_habitat"):
            return self._known_habitat(row)
        if pair.differs(wsg, "features"):
            return reasons.of_streams(wsg)
        settings = reasons.of_presence(pair, wsg) or reasons.of_rules(pair, wsg, code, ACCESS)
        return (
            settings or self._unrecorded_cut(row) or Reason("cuts", f"streams are cut differently in {wsg}")
        )

    def _unrecorded_cut(self, row: int) -> Reason | None:
        """Without both tables of barriers, a cut can still be told by the lists of the stretches beside it."""
        if self.index.is_known(self.wsg):
            return None
        beside = [
            each
            for each in (row, row + 1)
            if each < len(self.stretches) and self.stretches.line[each] == self.stretches.line[row]
        ]
        for each in beside:
            for code in self.pair.species:
                if (self.before.rows[f"access_{code}"][each] > 0) != (
                    self.after.rows[f"access_{code}"][each] > 0
                ):
                    return self._closing_barrier(code, each)
        return None

    @staticmethod
    def _is_open(half: Half) -> Mask:
        return ~half.rows[BARRIERS_BELOW].astype(bool)

    @staticmethod
    def _has_modelled(half: Half, code: str) -> bool:
        return bool(np.isin(half.segments[f"spawning_{code}"], (1, 2)).any())


def _known(codes: Column) -> Column:
    """What a habitat code says is known: 1 habitat, -1 not habitat, -4 mined, or 0 nothing."""
    return np.select([codes > 1, codes == -1, np.isin(codes, (-4, -5))], [1, -1, -4], 0)


def _one(value: object) -> Column:
    return objects([value]) if value is None or isinstance(value, str) else np.array([value])
