"""The most habitat at every cost, found by working down the tree: a start and a bound for HiGHS.

With partial passabilities along a deep tree, the linear relaxation is so loose that HiGHS alone is still
tens of percent from a proof after minutes. But habitat above a barrier is only ever multiplied by what
happens below it, so a branch's plans that cost more and open less than another can be dropped for good.
Where too many plans remain, the cheapest of each close group stands for the rest and is credited with
their best habitat, which keeps the result an upper bound.
"""

from typing import NamedTuple

import numpy as np

from fishway.plan.tree import Tree
from fishway.table import Column, Index

# These limit memory. The square of the first must fit 32 bits.
_PLANS_PER_BRANCH = 40_000
_PLANS_IN_ALL = 80_000_000
_PAIRS = 1_000_000


class _Plans(NamedTuple):
    """A branch's plans, by rising cost and habitat."""

    cost: Column
    habitat: Column
    step: int | None = None


class _Step(NamedTuple):
    """How each plan was made: divmod(origin, width) is a plan of `second` or a repair, and one of `first`."""

    origin: Column
    width: int
    first: int | None
    second: int | None
    fragment: int | None


class Frontier:
    """`cost`, `passability` and `habitat` have a value for each fragment."""

    def __init__(self, tree: Tree, cost: Column, passability: Column, habitat: Column, budget: float) -> None:
        self._budget = budget
        self._limit = min(_PLANS_PER_BRANCH, _PLANS_IN_ALL // len(tree))
        self._steps: list[_Step] = []
        branches: list[list[_Plans]] = [[] for _ in range(len(tree))]
        for fragment in range(len(tree) - 1, -1, -1):
            above = branches.pop() or [_Plans(np.zeros(1), np.zeros(1))]
            first, *others = sorted(above, key=lambda plans: len(plans.cost))
            plans = first._replace(habitat=first.habitat + habitat[fragment])
            for other in others:
                plans = self._join(other, plans)
            if fragment:
                plans = self._pass(plans, fragment, cost[fragment], passability[fragment])
                branches[tree.parent[fragment]].append(plans)
        self._plans = plans

    @property
    def steps(self) -> tuple[Column, Column]:
        """Each cost at which more habitat may become possible, rising, and a habitat that none then exceeds."""
        return self._plans.cost, self._plans.habitat

    def best(self, budget: float) -> tuple[list[int], float]:
        """The fragments to open within a budget, and a habitat that no plan within it exceeds."""
        plan = int(np.searchsorted(self._plans.cost, budget, side="right")) - 1
        bound = float(self._plans.habitat[plan])
        opened = []
        pending = [(self._plans.step, plan)]
        while pending:
            number, plan = pending.pop()
            if number is not None:
                step = self._steps[number]
                second, first = divmod(int(step.origin[plan]), step.width)
                pending += [(step.first, first), (step.second, second)]
                if step.fragment is not None and second:
                    opened.append(step.fragment)
        return opened, bound

    def _pass(self, above: _Plans, fragment: int, cost: float, passability: float) -> _Plans:
        """Each plan with the barrier below it as it is, and repaired."""
        return self._keep(
            np.concatenate([above.cost, above.cost + cost]),
            np.concatenate([above.habitat * passability, above.habitat]),
            _Step(np.arange(2 * len(above.cost)), len(above.cost), above.step, None, fragment),
        )

    def _join(self, long: _Plans, short: _Plans) -> _Plans:
        """A plan from each of two branches. Pairs are tried in blocks, and only hopeful blocks are split."""
        size = 1 if len(short.cost) <= 8 else 4 ** int(np.log2(max(len(long.cost), len(short.cost))) // 2)
        j, i = (grid.ravel() for grid in np.mgrid[: len(short.cost) : size, : len(long.cost) : size])
        while True:
            cost = long.cost[i] + short.cost[j]
            hope = _block_best(long, i, size) + _block_best(short, j, size)
            if size == 1 or len(i) > _PAIRS:
                origin = j * len(long.cost) + i
                return self._keep(cost, hope, _Step(origin, len(long.cost), long.step, short.step, None))
            order = np.argsort(cost)
            known = np.maximum.accumulate((long.habitat[i] + short.habitat[j])[order])
            hopeful = order[(hope[order] >= known) & (cost[order] <= self._budget)]
            size //= 2
            i = np.add.outer([0, size, 0, size], i[hopeful]).ravel()
            j = np.add.outer([0, 0, size, size], j[hopeful]).ravel()
            exists = (i < len(long.cost)) & (j < len(short.cost))
            i, j = i[exists], j[exists]

    def _keep(self, cost: Column, habitat: Column, step: _Step) -> _Plans:
        kept = np.argsort(cost, kind="stable")[: np.count_nonzero(cost <= self._budget)]
        kept = kept[np.diff(np.maximum.accumulate(habitat[kept]), prepend=-1) > 0]
        kept = kept[np.diff(cost[kept], append=np.inf) > 0]
        habitat = habitat[kept]
        if len(kept) > self._limit:
            group = np.floor((habitat - habitat[0]) / (habitat[-1] - habitat[0]) * (self._limit - 1))
            starts = np.flatnonzero(np.diff(group, prepend=-1))
            kept, habitat = kept[starts], np.maximum.reduceat(habitat, starts)
        self._steps.append(step._replace(origin=step.origin[kept].astype(np.int32)))
        return _Plans(cost[kept], habitat, len(self._steps) - 1)


def _block_best(plans: _Plans, start: Index, size: int) -> Column:
    return plans.habitat[np.minimum(start + size, len(plans.habitat)) - 1]
