"""Habitat against budget: the corners of the steps that the best plans take."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fishway.plan.optimize.baseline import follow_ranking
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan, Solver
from fishway.table import Column

_MOST_STEPS = 60
# The ranking steps at other costs than the best plans do, so it is also sampled evenly.
_EVEN_BUDGETS = 21
# A line's width on the page is about half a percent of the axis.
_GAP_PCT = 0.5


def budget_curve(
    problem: Problem,
    plan: Plan,
    sets: list[list[str]],
    seconds: float = 60,
    others: Mapping[str, Problem] | None = None,
) -> pd.DataFrame:
    """A row for each budget (`cost`) at which a line steps, up to twice the plan's or the cost of every repair.

    Args:
        sets: The ranking's, in order.
        seconds: For the solver, in all.
        others: More columns: the habitat of the same repairs in each of these problems.

    `habitat` is the best plan's, and `ranking` that of working down the ranking.
    """
    least = float(problem.cost[problem.mask(problem.forced_in)].sum())
    most = max(min(2 * plan.budget or np.inf, float(np.nansum(problem.cost))), least)
    solver = Solver(problem, most, _GAP_PCT)
    budgets = sorted({*_largest_steps(*solver.steps()), *np.linspace(least, most, _EVEN_BUDGETS), plan.cost})
    rows, best = [], None
    for budget in budgets:
        found = [solver.plan(budget, seconds / len(budgets)), *([best] if best else [])]
        best = max([plan, *found] if budget >= plan.cost else found, key=lambda each: each.habitat)
        repaired = problem.mask(best.repair)
        row = {"cost": budget, "habitat": best.habitat}
        row |= {name: other.value(repaired) for name, other in (others or {}).items()}
        rows.append(row | {"ranking": problem.value(follow_ranking(problem, sets, budget))})
    curve = pd.DataFrame(rows)
    return curve[curve.drop(columns="cost").diff().ne(0).any(axis=1)].reset_index(drop=True)


def _largest_steps(costs: Column, habitat: Column) -> Column:
    """Every step; or of very many, the first to reach each of some evenly spaced amounts of habitat."""
    if len(costs) <= _MOST_STEPS:
        return costs
    return costs[np.searchsorted(habitat, np.linspace(habitat[0], habitat[-1], _MOST_STEPS))]
