"""Walking down the main flow from a place, for a limited distance."""

from dataclasses import dataclass

import numpy as np

from fishway.network.codes import Positions
from fishway.network.relations import downstream
from fishway.table import Column, Index, Mask, sort_order, starts_run


@dataclass(frozen=True)
class Traces:
    """Steps downstream: origin by origin, nearest first."""

    origin: Index
    segment: Index

    def before_any(self, stops: Mask) -> "Traces":
        """The steps that come before the first segment that stops its trace."""
        keep = _running_total(stops[self.segment].astype(np.int64), self.origin) == 0
        return Traces(self.origin[keep], self.segment[keep])

    def way_to_first(self, origin: int, wanted: Mask) -> Index:
        """The segments of one trace, down to and including the first that is wanted; empty if none is."""
        steps = self.segment[self.origin == origin]
        found = np.flatnonzero(wanted[steps])
        return steps[: found[0] + 1 if len(found) else 0]


class Tracer:
    """Traces among `segments`, along those on the `main_flow`. Their `length` is in metres."""

    def __init__(self, segments: Positions, main_flow: Mask, length: Column) -> None:
        self.segments, self.main = segments, np.flatnonzero(main_flow)
        self.at_main, self.length = segments[self.main], length[self.main]
        self.upward = sort_order(self.at_main.wscode, self.at_main.measure, self.at_main.line)
        self.rank = np.argsort(self.upward)

    def trace(self, origins: Index, distance: float) -> Traces:
        """The main-flow segments below each origin that have less than `distance` of others before them."""
        origins = np.sort(origins)
        relation = downstream(self.segments[origins], self.at_main).nearest(self.rank, self.length, distance)
        origin, step = relation.ordered_pairs(self.upward[::-1])
        micrometres = np.rint(self.length[step] * 1e6).astype(np.int64)
        near = _running_total(micrometres, origin) - micrometres < distance * 1e6
        return Traces(origins[origin[near]], self.main[step[near]])


def _running_total(values: Index, origin: Index) -> Index:
    total = np.cumsum(values)
    is_first = starts_run(origin)
    return total - (total - values)[is_first][np.cumsum(is_first) - 1]
