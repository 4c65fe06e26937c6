"""The barriers and crossings that are not the same on two sides, and what happened to each, in words."""

import json
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

from fishway.compare.changes.editions import Edition
from fishway.compare.changes.pairing import Pair
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.barrier_sets import with_source_ids
from fishway.model.natural import FALLS, GRADIENT, SUBSURFACE, USER_DEFINITE
from fishway.model.placing import POSITION
from fishway.network.measures import position_ids
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Table, objects

Barrier = SimpleNamespace  # a row of `read_barriers`

OTHER_IDS = ("stream_crossing_id", "modelled_crossing_id", "user_crossing_misc_id")
MOVED_M = 0.01
_COLUMNS = (
    *("barrier_id", "barrier_source", "barrier_subtype", "passability", "blocks_species"),
    *("watershed_group_code", "watershed_key", *POSITION, "attributes", "geom"),
)
_NATURAL = {
    GRADIENT: "gradient barrier",
    FALLS: "waterfall",
    SUBSURFACE: "subsurface flow",
    USER_DEFINITE: "definite barrier",
}
_STRUCTURES = {"PSCIS": "assessed crossing", "MODELLED": "modelled crossing", "CABD": "dam"}
_LIFTED_BY = {
    "observations": "fish seen above it",
    "known_habitat": "known habitat above it",
    "control": "a control row",
    "absent": "the species' absence from its group",
    "group_not_run": "its group's not being run",
    "source_ignored": "the bundle",
}


@dataclass(frozen=True, eq=False)
class BarrierChange:
    """One of `before` and `after` is None for a barrier that was added or removed."""

    before: Barrier | None
    after: Barrier | None

    @property
    def barrier(self) -> Barrier:
        found = self.after or self.before
        assert found
        return found

    @property
    def is_natural(self) -> bool:
        return self.barrier.barrier_source in _NATURAL

    @property
    def id(self) -> str:
        """A crossing's id as the ranking has it, and any other barrier's as `barriers` has it."""
        return self.barrier.barrier_id if self.is_natural else self.barrier.id

    @property
    def is_same_barrier(self) -> bool:
        """Whether it stands where it stood, with the same status."""
        before, after = self.before, self.after
        return bool(
            before and after and before.passability == after.passability and not _has_moved(before, after)
        )

    @property
    def blocks_differently(self) -> bool:
        return _stopped(self.before) != _stopped(self.after)

    def lifting(self) -> tuple[dict | None, dict | None]:
        """The record of a lifting that has ended, and of one that is new."""
        before, after = _lifted(self.before), _lifted(self.after)
        ended = next((before[model] for model in before if model not in after), None)
        return ended, next((after[model] for model in after if model not in before), None)

    @cached_property
    def words(self) -> tuple[str, str]:
        """The kind of change, as one word, and the change as a sentence."""
        before, after = self.before, self.after
        named = subject(before or self.barrier)
        if before is None:
            status = "" if self.barrier.passability == "BARRIER" else f", as {self.barrier.passability}"
            return "added", f"{named} added{status}"
        if after is None:
            return "removed", f"{named} removed"
        if before.barrier_id != after.barrier_id:
            return "status", f"{named}, {before.passability}, became {subject(after)}, {after.passability}"
        if before.passability != after.passability:
            return "status", f"{named} changed from {before.passability} to {after.passability}"
        if _has_moved(before, after):
            return "moved", f"{named} moved from {before.blue_line_key}:{before.downstream_route_measure:.0f}"
        ended, new = self.lifting()
        if new and not _stopped(after) > _stopped(before):
            return "lifted", f"{named} lifted by {_LIFTED_BY.get(new['reason'], new['reason'])}"
        if ended:
            return (
                "restored",
                f"{named} no longer lifted by {_LIFTED_BY.get(ended['reason'], ended['reason'])}",
            )
        return "status", f"{named} changed to stop {', '.join(sorted(_stopped(after))) or 'no species'}"


def read_barriers(side: Edition, wsg: str) -> Table:
    """A group's barriers. `id` is the one in segments' lists; a crossing has its other ids and list too."""
    barriers = with_source_ids(side.read("barriers", wsg, _COLUMNS))
    barriers = barriers.assign(position_id=objects(map(str, position_ids(barriers).tolist())))
    if not side.columns("crossings"):
        return barriers
    crossings = side.read("crossings", wsg, ["aggregated_crossings_id", *OTHER_IDS, BARRIERS_BELOW])
    return barriers.left_join(crossings.assign(id=crossings.aggregated_crossings_id), "id")


def changed_barriers(pair: Pair, wsg: str) -> list[BarrierChange]:
    """The barriers of a group that differ in place, in status, or in the species that they stop."""
    before, after = (
        {row.barrier_id: row for row in read_barriers(side, wsg).rows()} for side in (pair.before, pair.after)
    )
    changes = [
        BarrierChange(before[key], after[key])
        for key in sorted(before.keys() & after.keys())
        if not BarrierChange(before[key], after[key]).is_same_barrier
        or before[key].blocks_species != after[key].blocks_species
    ]
    added = {key: after[key] for key in sorted(after.keys() - before.keys())}
    # A modelled crossing takes a new id when it is assessed, and is still the same crossing.
    successors = {other: key for key, row in added.items() for other in _other_ids(row)}
    for key in sorted(before.keys() - after.keys()):
        heirs = [successors[other] for other in _other_ids(before[key]) if successors.get(other) in added]
        changes.append(BarrierChange(before[key], added.pop(heirs[0]) if heirs else None))
    return changes + [BarrierChange(None, row) for row in added.values()]


def _other_ids(barrier: Barrier) -> list[tuple[str, int]]:
    numbers = {name: getattr(barrier, name, None) for name in OTHER_IDS}
    return [
        (name, int(number)) for name, number in numbers.items() if number is not None and number == number
    ]


def subject(barrier: Barrier) -> str:
    source, name = barrier.barrier_source, _attributes(barrier).get("name")
    if source in _NATURAL:
        return f'{_NATURAL[source]} "{name}"' if name else _NATURAL[source]
    if source not in BUILT_SOURCES:
        return f"barrier {barrier.id}"
    noun = _STRUCTURES.get(source, "crossing")
    return f'{noun} "{name}"' if name else f"{noun} {barrier.id}"


def _has_moved(before: Barrier, after: Barrier) -> bool:
    apart = abs(before.downstream_route_measure - after.downstream_route_measure)
    return before.blue_line_key != after.blue_line_key or apart > MOVED_M


def _stopped(barrier: Barrier | None) -> set[str]:
    return set((barrier.blocks_species or "").split(";")) - {""} if barrier else set()


def stops(barrier: Barrier | None, code: str) -> bool:
    return code in _stopped(barrier)


def _attributes(barrier: Barrier) -> dict:
    return json.loads(barrier.attributes or "{}")


def _lifted(barrier: Barrier | None) -> dict[str, dict]:
    return _attributes(barrier).get("lifted", {}) if barrier else {}
