"""Walking down the main flow from a place, for a limited distance."""

from dataclasses import dataclass

import numpy as np

from fishway.network.codes import Positions
from fishway.network.relations import downstream
from fishway.table import Column, Index, Mask, marked, sort_order, starts_run


@dataclass(frozen=True)
class Traces:
    """Steps downstream: origin by origin, nearest first."""

    origin: Index
    segment: Index

    def before_any(self, stops: Mask) -> "Traces":
        """The steps that come before the first segment that stops its trace."""
        keep = _running_total(stops[self.segment].astype(np.int64), self.origin) == 0
        return Traces(self.origin[keep], self.segment[keep])


class Tracer:
    def __init__(self, segments: Positions, main_flow: Mask, length: Column) -> None:
        self.count, self.main = len(segments), np.flatnonzero(main_flow)
        main, self.length = segments[self.main], length[self.main]
        self.upward = sort_order(main.wscode, main.measure, main.line)
        self.rank = np.argsort(self.upward)
        self.below = downstream(segments, main)

    def trace(self, origins: Index, distance: float) -> Traces:
        """The main-flow segments below each origin that have less than `distance` of others before them."""
        relation = self.below.of(marked(self.count, origins)).nearest(self.rank, self.length, distance)
        origin, step = relation.ordered_pairs(self.upward[::-1])
        micrometres = np.rint(self.length[step] * 1e6).astype(np.int64)
        near = _running_total(micrometres, origin) - micrometres < distance * 1e6
        return Traces(origin[near], self.main[step[near]])


def _running_total(values: Index, origin: Index) -> Index:
    total = np.cumsum(values)
    is_first = starts_run(origin)
    return total - (total - values)[is_first][np.cumsum(is_first) - 1]
