"""The reasons that a stretch can be given for having changed."""

from collections import defaultdict
from dataclasses import dataclass

from fishway.compare.changes.barrier_changes import (
    BarrierChange,
    changed_barriers,
    read_barriers,
    stops,
    subject,
)
from fishway.compare.changes.pairing import Pair
from fishway.model.natural import GRADIENT

ACCESS, HABITAT = "access", "habitat"


@dataclass(frozen=True)
class Reason:
    """Equal reasons are one cause. `wsg`, `line` and `species` say whose row of which table it may be."""

    kind: str
    what: str
    id: str | None = None
    change: BarrierChange | None = None
    wsg: str | None = None
    line: int | None = None
    species: str | None = None
    values: tuple[tuple[str, float | None], ...] = ()  # the thresholds that changed, as they are now


UNEXPLAINED = Reason("unexplained", "unexplained")


class BarrierIndex:
    """The changed barriers of each group, found once."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self._guessed: dict[tuple[str, bool], Reason] = {}
        self._by_group: dict[str, list[BarrierChange]] = {}

    def is_known(self, wsg: str) -> bool:
        return self.pair.before.has_barriers(wsg) and self.pair.after.has_barriers(wsg)

    def of_group(self, wsg: str) -> list[BarrierChange]:
        if wsg not in self._by_group:
            self._by_group[wsg] = changed_barriers(self.pair, wsg) if self.is_known(wsg) else []
        return self._by_group[wsg]

    def by_listed_id(self, wsgs: list[str]) -> dict[str, list[BarrierChange]]:
        """The changes in these groups, under each id that a segment's list may know them by."""
        found = defaultdict(list)
        for change in (change for wsg in wsgs for change in self.of_group(wsg)):
            rows = [row for row in (change.before, change.after) if row]
            for name in {name for row in rows for name in (row.id, row.position_id)}:
                found[name].append(change)
        return dict(found)

    def from_list_alone(self, name: str, code: str | None, is_new: bool, wsgs: list[str]) -> Reason:
        """A barrier that one side lists and the other does not, where a side has no table to say more.

        Args:
            name: Its id in the list.
            code: The species that it stops, or None for a structure.
            is_new: Whether it is the later side that lists it.
            wsgs: The groups that it may be in.
        """
        if (name, is_new) not in self._guessed:
            verb = "is a new barrier" if is_new else "is no longer a barrier"
            kind = "added" if is_new else "removed"
            reason = Reason(kind, f"{'natural barrier' if code else 'crossing'} {name} {verb}", name)
            for wsg in filter(self.pair.after.has_barriers, wsgs):
                barriers = read_barriers(self.pair.after, wsg)
                for row in barriers.take((barriers.id == name) | (barriers.position_id == name)).rows():
                    change = BarrierChange(None, row)
                    if change.is_natural == bool(code) and not (code and stops(row, code) != is_new):
                        reason = Reason(kind, f"{subject(row)} {verb}", change.id, change)
            self._guessed[name, is_new] = reason
        return self._guessed[name, is_new]


def of_barrier(pair: Pair, wsg: str, code: str, change: BarrierChange) -> Reason:
    """The barrier's own change; or the rules', where they alone can have made it."""
    follows_rules = change.is_same_barrier or change.barrier.barrier_source == GRADIENT
    if change.is_natural and follows_rules and (rules := of_rules(pair, wsg, code, ACCESS)):
        return rules
    return Reason(*change.words, change.id, change)


def of_rules(pair: Pair, wsg: str, code: str, part: str) -> Reason | None:
    """A change in the rules of ACCESS or of HABITAT that a species is modelled by."""
    if both := pair.species_rules(wsg, code):
        has_changed = getattr(both[0], f"{part}_rules") != getattr(both[1], f"{part}_rules")
    else:
        has_changed = pair.is_another_bundle or pair.differs(wsg, "bundle")
    if has_changed and pair.is_another_bundle:
        return Reason("rules", f"the {part} rules of bundle {pair.after.bundle}, not {pair.before.bundle}")
    if has_changed:
        return Reason("rules", f"the bundle's {part} rules changed")
    return None


def of_version(pair: Pair, wsg: str) -> Reason | None:
    if pair.differs(wsg, "model_version"):
        return Reason("rules", "modelled by another version of Fishway")
    return None


def of_thresholds(pair: Pair, wsg: str, code: str) -> Reason | None:
    if not (both := pair.species_rules(wsg, code)):
        return Reason("thresholds", "habitat thresholds changed") if pair.differs(wsg, "thresholds") else None
    before, after = (each.thresholds for each in both)
    values = tuple((name, value) for name, value in after.items() if before.get(name) != value)
    changes = [f"{name} from {_number(before.get(name))} to {_number(value)}" for name, value in values]
    what = f"{pair.name_of(code)} thresholds changed: {', '.join(changes)}"
    return Reason("thresholds", what, species=code, values=values) if changes else None


def of_presence(pair: Pair, wsg: str, code: str | None = None) -> Reason | None:
    """A change in the species that are flagged in a group; with `code`, only if it is among them."""
    before, after = (set(pair.presence(side, wsg)) - {""} for side in (pair.before, pair.after))
    if before == after or (code and code not in before ^ after):
        return None
    changes = {"added": after - before, "removed": before - after}
    listed = "; ".join(f"{', '.join(sorted(codes))} {verb}" for verb, codes in changes.items() if codes)
    return Reason("presence", f"species presence in {wsg} changed: {listed}", wsg=wsg)


def of_unrecorded_presence(pair: Pair, wsg: str) -> Reason | None:
    """For a species that has come or gone, where a side does not say which were flagged."""
    return (
        None
        if pair.inputs(wsg, "presence")
        else Reason("presence", f"species presence in {wsg} changed", wsg=wsg)
    )


def of_known_habitat(line: int, codes: list[str]) -> Reason:
    what = f"known habitat changed for {', '.join(codes)}" if codes else "known habitat changed"
    return Reason("known_habitat", what, line=line, species=codes[0] if len(codes) == 1 else None)


def of_missing_stream(pair: Pair, wsg: str) -> Reason:
    if wsg not in pair.after.groups:
        return Reason("group", f"group {wsg} is lost", wsg)
    return of_streams(wsg)


def of_method(pair: Pair, wsg: str) -> Reason | None:
    both = pair.inputs(wsg, "method")
    if not both or both[0] == both[1]:
        return None
    before, after = (method or "none" for method in both)
    return Reason("method", f"the habitat method of {wsg} changed from {before} to {after}", wsg=wsg)


def of_streams(wsg: str) -> Reason:
    return Reason("streams", f"streams changed in {wsg}")


def _number(value: float | None) -> str:
    return "blank" if value is None else f"{value:g}"
