"""The choice of repairs as a mixed-integer programme, solved by HiGHS from the frontier's start."""

import time

import highspy
import numpy as np

from fishway.plan.optimize.frontier import Frontier
from fishway.plan.optimize.problem import Problem
from fishway.plan.tree import Tree
from fishway.table import Column, Index, Mask, marked

_ROUNDING = 1e-10


class Choices:
    """The problem with only the barriers left to decide; the others are folded into the habitat."""

    def __init__(self, problem: Problem, forced: Mask, budget: float) -> None:
        # Targets that pass every barrier alike are one target.
        passability, alike = np.unique(
            np.where(forced[:, None], 1, problem.passability), axis=1, return_inverse=True
        )
        habitat = problem.weighted_habitat @ np.eye(passability.shape[1])[alike]
        undecided = (problem.cost <= budget) & (passability < 1).any(axis=1)
        habitat *= problem.tree.reachable(np.where(undecided[:, None], 1, passability))

        parent, barrier = problem.tree.parent, problem.tree.barrier
        kept = np.append(True, undecided[barrier[1:]] & problem.tree.upstream(habitat)[1:].any(axis=1))
        merged = np.cumsum(kept) - 1
        for fragment in np.flatnonzero(~kept):
            merged[fragment] = merged[parent[fragment]]
        self.barriers, choice = np.unique(barrier[kept][1:], return_inverse=True)
        self.tree = Tree(np.append(-1, merged[parent[kept][1:]]), np.append(-1, choice))
        self.cost, self.passability = problem.cost[self.barriers], passability[self.barriers]
        self.habitat = np.zeros((len(self.tree), habitat.shape[1]))
        np.add.at(self.habitat, merged, habitat)
        self.frontier, self._paying = self._relaxed_frontier(budget)

    def _relaxed_frontier(self, budget: float) -> tuple[Frontier, Mask]:
        """The frontier takes one passability and one fragment to a barrier, so it is given the kindest case:
        the best passability of any target, and a barrier paid for only where it holds back the most.
        """
        habitat = self.habitat.sum(axis=1)
        paying = marked(len(self.tree), self.tree.main_fragments(habitat))
        cost = np.append(self.cost, 0)[self.tree.barrier] * paying
        passability = np.append(self.passability.max(axis=1), 1)[self.tree.barrier]
        return Frontier(self.tree, cost, passability, habitat, budget), paying

    def solve(self, budget: float, gap: float, seconds: float) -> tuple[Mask, float]:
        """Which of `barriers` to repair, and a habitat that no plan exceeds."""
        opened, bound = self.frontier.best(budget)
        start = marked(len(self.cost), self.tree.barrier[[at for at in opened if self._paying[at]]])
        if self._value(start) >= bound * (1 - max(gap, _ROUNDING)):
            return start, bound
        # HiGHS's tolerances are absolute, so habitat is put on one scale whatever its units.
        scale = 1e4 / (bound or 1)
        highs = self._programme(budget, scale)
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("objective_target", -scale * bound * (1 - max(gap, _ROUNDING)))
        values = np.append(start.astype(float), self._shares(start))
        deadline = time.monotonic() + seconds
        while True:
            highs.setOptionValue("time_limit", max(deadline - time.monotonic(), 0.0))
            highs.setSolution(len(values), np.arange(len(values)), values)
            highs.run()
            found = np.array(highs.getSolution().col_value[: len(start)]) > 0.5
            fits = self.cost[found].sum() <= budget
            if fits or time.monotonic() >= deadline:
                break
            # Its tolerance lets a plan overspend by a cent in millions. That plan is ruled out.
            paid = np.flatnonzero(found & (self.cost > 0))
            highs.addRow(-np.inf, len(paid) - 1, len(paid), paid, np.ones(len(paid)))
        is_better = fits and self._value(found) > self._value(start)
        return found if is_better else start, min(bound, -highs.getInfo().mip_dual_bound / scale)

    def _shares(self, repaired: Mask) -> Column:
        return self.tree.reachable(np.where(repaired[:, None], 1, self.passability))

    def _value(self, repaired: Mask) -> float:
        return float((self._shares(repaired) * self.habitat).sum())

    def _programme(self, budget: float, scale: float) -> highspy.Highs:
        """A binary x for each barrier, and for each fragment and target the share z of fish that reach it."""
        count, targets = self.passability.shape
        x = np.arange(count)
        z = count + np.arange(self.habitat.size).reshape(self.habitat.shape)
        least = self._shares(np.zeros(count, dtype=bool))
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("mip_feasibility_tolerance", 1e-9)
        # When the budget just misses a sum of costs, presolve can prove a bound that a feasible plan exceeds.
        highs.setOptionValue("presolve", "off")
        highs.addVars(count + z.size, np.zeros(count + z.size), np.ones(count + z.size))
        highs.changeColsIntegrality(count, x, np.ones(count, dtype=np.uint8))
        highs.changeColsCost(z.size, z.ravel(), -scale * self.habitat.ravel())
        unit = (budget or 1) / 1000
        highs.addRow(-np.inf, budget / unit, count, x, np.minimum(self.cost / unit, 2000))

        below, barrier = self.tree.parent[1:], self.tree.barrier[1:]
        columns = [z[1:].ravel(), z[below].ravel(), np.repeat(barrier, targets)]
        p = self.passability[barrier].ravel()
        # Left alone, z <= p z_below; repaired, z <= z_below. Each row binds in one case, holds in both.
        _add_rows(highs, columns, [np.ones_like(p), -p, p - 1], np.zeros_like(p))
        lost = (1 - p) * least[below].ravel()
        _add_rows(highs, columns, [np.ones_like(p), -np.ones_like(p), -lost], -lost)
        return highs


def _add_rows(highs: highspy.Highs, columns: list[Index], factors: list[Column], limit: Column) -> None:
    """For each i: the sum over k of factors[k][i] × the variable columns[k][i] is at most limit[i]."""
    variables, values = np.column_stack(columns).ravel(), np.column_stack(factors).ravel()
    starts = np.arange(len(limit)) * len(columns)
    highs.addRows(len(limit), np.full(len(limit), -np.inf), limit, len(values), starts, variables, values)
