"""A costed plan for an area: what to repair, what to assess first, and how sure its figures are."""

import argparse
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.plan import user_sheets
from fishway.plan.area import choose_area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions, from_options, number_option
from fishway.plan.optimize import plan_words
from fishway.plan.optimize.plan_figures import PlanFigures
from fishway.plan.optimize.planning import AreaProblem, area_problem
from fishway.plan.optimize.solver import best_plan, cheapest_plan


class RepairPlan(PlanFigures):
    """A plan's tables and figures, with what it assumes. `str()` gives it in words."""

    @cached_property
    def assumptions(self) -> dict[str, str]:
        """What the plan rests on, as labels and sentences."""
        return plan_words.assumptions_in_words(self)

    @property
    def summary(self) -> dict[str, Any]:
        """The plan as plain data, ready for JSON."""
        return self.figures | {"assumptions": self.assumptions}

    def __str__(self) -> str:
        return plan_words.plan_in_words(self)


def plan_repairs(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    budget: float | None = None,
    goal_pct: float | None = None,
    stage: str = "either",
    above: str | None = None,
    weights: Mapping[str, float] | None = None,
    weight_by: str | None = None,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    gap_pct: float = 0.1,
    seconds: float = 60,
    allow_stale: bool = False,
) -> RepairPlan:
    """The repairs with the most expected habitat for a budget; or with no budget, the cheapest that reach a goal.

    Args:
        wsgs, species, stage, above, weight_by, allow_stale: As for `rank_barriers`, but only the area's habitat counts.
        budget: In the unit of the costs.
        goal_pct: A connectivity status, from 0 to 100. Beside a budget it is only reported on.
        weights: By species, to add up their habitat. Without them, stream counts once.
        assumptions: The user's costs, rates, passabilities and choices.
        gap_pct: Stop when no plan can be better by more than this percentage.
        seconds: Then, or after this long, take the best plan so far.
    """
    if budget is None and goal_pct is None:
        raise UsageError(
            "Give BUDGET=N (--budget), or GOAL=PCT (--goal) for the cheapest plan that reaches a status."
        )
    area = choose_area(conn, cfg, wsgs or (), above, species or list(weights or ()), weight_by)
    choice = area_problem(conn, area, assumptions, stage, weights, allow_stale=allow_stale)
    place = plan_words.place_in_words(area, above)
    if budget is not None:
        plan = best_plan(choice.problem, budget, gap_pct=gap_pct, seconds=seconds)
        return RepairPlan(choice, plan, stage, place, goal_pct, seconds=seconds)
    assert goal_pct is not None
    needed = choice.for_status.habitat.sum() * goal_pct / 100
    found = cheapest_plan(choice.for_status, needed, gap_pct=gap_pct, seconds=seconds)
    if found is None:
        raise _out_of_reach(choice, goal_pct)
    plan, cost_gap_pct = found
    expected = choice.problem.value(choice.problem.mask(plan.repair))
    plan = replace(plan, habitat=expected, bound=expected)
    return RepairPlan(choice, plan, stage, place, goal_pct, cost_gap_pct, seconds)


def plan_from_options(conn: db.Connection, cfg: Config, args: argparse.Namespace) -> RepairPlan:
    """`plan_repairs` for a command line with the options of `arguments`: area, stage, pricing and choices."""
    return plan_repairs(
        conn,
        cfg,
        args.wsgs,
        args.species,
        budget=number_option(args, "budget"),
        goal_pct=number_option(args, "goal", most=100),
        stage=args.stage or "either",
        above=args.above,
        weights=user_sheets.weights(args.weights or ""),
        weight_by=vars(args).get("weight_by"),
        assumptions=from_options(args, cfg),
        gap_pct=user_sheets.amount(args.gap, "--gap", 100),
        seconds=user_sheets.amount(args.time_limit, "--time-limit"),
        allow_stale=args.allow_stale,
    )


def _out_of_reach(choice: AreaProblem, goal_pct: float) -> UsageError:
    problem = choice.for_status
    for_sale = ~np.isnan(problem.cost)
    total = float(problem.habitat.sum())
    # Rounded down, so that the figure can be given back as a goal.
    most = math.floor(1000 * problem.value(for_sale) / total) / 10
    left = choice.barriers.take(~for_sale & (problem.passability[:, 0] == 0))
    return UsageError(
        f"No plan reaches {goal_pct:g}%: repairing every barrier that may be bought gives {most:g}% of "
        f"{total:,.2f} {choice.facts.area.unit}. {plan_words.why_not_bought(left)} "
        "Lower the goal, or give those a cost."
    )
