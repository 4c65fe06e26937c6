"""The repairs that open the most habitat for a budget, as a mixed-integer programme solved by HiGHS."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

import highspy
import numpy as np

from fishway.errors import UsageError
from fishway.plan.optimize.frontier import Frontier
from fishway.plan.optimize.problem import Problem, spendable
from fishway.plan.tree import Tree
from fishway.table import Column, Index, Mask, marked

log = logging.getLogger(__name__)

# With so few barriers to choose from, proving the very best plan takes no longer than nearly doing so.
_ALWAYS_EXACT = 50


@dataclass(frozen=True)
class Plan:
    budget: float
    repair: list[str]
    cost: float
    habitat: float
    bound: float  # no plan within the budget has more habitat

    @property
    def gap_pct(self) -> float:
        return round(100 * (1 - self.habitat / self.bound), 7) if self.bound else 0.0


def best_plan(problem: Problem, budget: float, *, gap_pct: float = 0.1, seconds: float = 60) -> Plan:
    """A plan proven to be within `gap_pct` of the best, or the best found when `seconds` ran out."""
    return best_plans(problem, [budget], gap_pct=gap_pct, seconds=seconds)[0]


def best_plans(
    problem: Problem, budgets: Sequence[float], *, gap_pct: float = 0.1, seconds: float = 60
) -> list[Plan]:
    """`best_plan` for each budget. The work that they share is done once, and they share the time."""
    forced = problem.mask(problem.forced_in)
    committed = float(problem.cost[forced].sum())
    if committed > spendable(min(budgets)):
        raise UsageError(f"The barriers forced in cost {committed:,.10g}, which is more than the budget.")
    choices = _Choices(problem, forced, spendable(max(budgets)) - committed)
    gap = gap_pct / 100 if len(choices.barriers) > _ALWAYS_EXACT else 0
    plans = []
    for budget in budgets:
        chosen, bound = choices.solve(spendable(budget) - committed, gap, seconds / len(budgets))
        repaired = forced | _useful(problem, forced | marked(len(forced), choices.barriers[chosen]))
        habitat = problem.value(repaired)
        cost = round(float(problem.cost[repaired].sum()), 9)
        plans.append(Plan(budget, list(problem.ids[repaired]), cost, habitat, max(bound, habitat)))
    if (widest := max(plan.gap_pct for plan in plans)) > gap_pct + 1e-4:
        log.warning("Time ran out at a gap of %.3g%%. A longer --time-limit may find a better plan.", widest)
    return plans


def _useful(problem: Problem, repaired: Mask) -> Mask:
    """Those of the repairs that open anything: a solver will as soon spend money left over as save it."""
    tree, passability = problem.tree, np.where(repaired[:, None], 1, problem.passability)
    opened = tree.reachable(passability) * tree.upstream(problem.weighted_habitat, passability)
    opens = (opened[1:] * (1 - problem.passability[tree.barrier[1:]])).any(axis=1)
    return repaired & marked(len(repaired), tree.barrier[1:][opens])


class _Choices:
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
        self._frontier, self._paying = self._relaxed_frontier(budget)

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
        opened, bound = self._frontier.best(budget)
        start = marked(len(self.cost), self.tree.barrier[[at for at in opened if self._paying[at]]])
        if not len(start):
            return start, bound
        # HiGHS's tolerances are absolute, so habitat is put on one scale whatever its units.
        scale = 1e4 / (bound or 1)
        highs = self._programme(budget, scale)
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("objective_target", -scale * bound * (1 - max(gap, 1e-10)))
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
