"""What the connectivity rules found for one species, with the evidence that they went by."""

from dataclasses import dataclass, field

import numpy as np

from fishway.model.habitat import Tests
from fishway.network.traces import Traces
from fishway.table import Index, Mask


@dataclass(frozen=True)
class Patch:
    """Suitable, accessible segments that touch one another. Numbers are rows of `streams`."""

    segments: Index
    lowest: int
    is_at_a_mouth: bool
    way_to_spawning: Index  # down to the nearest within the limit, however steep; empty if there is none


@dataclass(frozen=True)
class Patches:
    """Every patch of one species' rearing."""

    members: Mask
    label: Index  # the same for the members of one patch
    lowest: Index  # a segment for each patch
    is_at_a_mouth: Mask  # for each of `lowest`
    ways_down: Traces  # from those of `lowest` that have no spawning above them
    spawning: Mask

    def holding(self, segments: Index) -> Mask:
        """The members of the patches that hold any of these segments."""
        return self.members & np.isin(self.label, self.label[segments])

    def around(self, segment: int) -> Patch | None:
        """The patch that a segment is in, if any."""
        if not self.members[segment]:
            return None
        (patch,) = np.flatnonzero(self.label[self.lowest] == self.label[segment])
        lowest = self.lowest[patch]
        return Patch(
            np.flatnonzero(self.holding(np.array([segment]))),
            int(lowest),
            bool(self.is_at_a_mouth[patch]),
            self.ways_down.way_to_first(lowest, self.spawning),
        )


@dataclass(frozen=True)
class Outflows:
    """The streams below one species' rearing lakes."""

    outlets: Index  # the lowest segment of each lake
    ways_down: Traces  # within the limit of distance, however steep

    def way_to(self, segment: int) -> Index:
        """The segments from the nearest lake above down to this one; empty if no lake is so near."""
        lakes = self.ways_down.origin[self.ways_down.segment == segment]
        is_the_segment = np.arange(self.ways_down.segment.max(initial=0) + 1) == segment
        ways = [self.ways_down.way_to_first(outlet, is_the_segment) for outlet in lakes]
        return min(ways, key=len, default=lakes)


@dataclass
class Findings:
    """For each stage, the segments that each named rule makes habitat. Any one rule is enough."""

    spawning: Tests = field(default_factory=dict)
    rearing: Tests = field(default_factory=dict)
    patches: Patches | None = None  # where rearing needs spawning
    outflows: Outflows | None = None  # where spawning needs a lake
