"""The repairs that open the most habitat for a budget, and the cheapest that open enough."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fishway.errors import UsageError
from fishway.plan.optimize.problem import Problem, spendable
from fishway.plan.optimize.programme import Choices
from fishway.table import Column, marked

log = logging.getLogger(__name__)

# With so few barriers to choose from, proving the very best plan takes no longer than nearly doing so.
_ALWAYS_EXACT = 50
_ROUNDING = 1e-9
_MOST_TRIES = 40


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
    solver = Solver(problem, max(budgets), gap_pct)
    plans = [solver.plan(budget, seconds / len(budgets)) for budget in budgets]
    if (widest := max(plan.gap_pct for plan in plans)) > gap_pct + 1e-4:
        log.warning("Time ran out at a gap of %.3g%%. A longer --time-limit may find a better plan.", widest)
    return plans


def cheapest_plan(
    problem: Problem, habitat: float, *, gap_pct: float = 0.1, seconds: float = 60
) -> tuple[Plan, float] | None:
    """The cheapest plan that reaches `habitat`, and by what percentage of its cost another might be cheaper.

    None if repairing every barrier that has a cost falls short.
    """
    enough = habitat * (1 - _ROUNDING)
    if problem.value(~np.isnan(problem.cost)) < enough:
        return None
    everything = float(np.nansum(problem.cost))
    solver = Solver(problem, everything, gap_pct=0)
    costs, bounds = solver.steps()
    # No plan that costs less than `proven` is enough. Usually the plan at that very cost is.
    proven = too_little = budget = float(costs[min(int(np.searchsorted(bounds, enough)), len(costs) - 1)])
    best = solver.plan(everything, 0)
    margin = max(gap_pct / 100 if solver.has_many_choices else 0, _ROUNDING)
    for _ in range(_MOST_TRIES):
        plan = solver.plan(budget, seconds / _MOST_TRIES)
        if plan.habitat >= enough:
            best = plan
        else:
            too_little = budget
            proven = budget if plan.bound < enough else proven
        if best.cost - too_little <= margin * best.cost:
            break
        budget = (too_little + best.cost) / 2
    gap = max(1 - proven / best.cost, 0) if best.cost else 0
    return replace(best, budget=best.cost), round(100 * gap, 6)


class Solver:
    """Finds the best plan for any budget up to `most`."""

    def __init__(self, problem: Problem, most: float, gap_pct: float) -> None:
        self._problem, self._forced = problem, problem.mask(problem.forced_in)
        self._committed = float(problem.cost[self._forced].sum())
        self._choices = Choices(problem, self._forced, self._left_of(most))
        self.has_many_choices = len(self._choices.barriers) > _ALWAYS_EXACT
        self._gap = gap_pct / 100 if self.has_many_choices else 0

    def steps(self) -> tuple[Column, Column]:
        """Each budget at which more habitat may become possible, rising, and a habitat that none then exceeds."""
        costs, bounds = self._choices.frontier.steps
        return costs + self._committed, bounds

    def plan(self, budget: float, seconds: float) -> Plan:
        problem = self._problem
        chosen, bound = self._choices.solve(self._left_of(budget), self._gap, seconds)
        repaired = self._forced | marked(len(problem.ids), self._choices.barriers[chosen])
        # A solver will as soon spend money left over as save it.
        repaired = self._forced | (problem.owed_to(repaired) > 0)
        habitat, cost = problem.value(repaired), round(float(problem.cost[repaired].sum()), 9)
        return Plan(budget, list(problem.ids[repaired]), cost, habitat, max(bound, habitat))

    def _left_of(self, budget: float) -> float:
        if self._committed > spendable(budget):
            raise UsageError(
                f"The barriers forced in cost {self._committed:,.10g}, which is more than the budget."
            )
        return spendable(budget) - self._committed
