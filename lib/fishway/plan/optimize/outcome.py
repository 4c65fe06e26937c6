"""A repair plan set beside doing nothing and beside the ranking, as data and in words."""

from collections.abc import Callable
from typing import Any

from fishway.plan.optimize.baseline import follow_ranking
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan

# Enough to hide floating-point noise, and no more.
_DIGITS = 12


def summary(problem: Problem, plan: Plan, sets: list[list[str]]) -> dict[str, Any]:
    """The plan as plain data, with the keys of docs/optimize.md. `sets` are the ranking's, in order."""
    nothing, ranked = problem.mask([]), follow_ranking(problem, sets, plan.budget)
    by_target = zip(problem.reached(nothing), problem.reached(problem.mask(plan.repair)), strict=True)
    return {
        "repair": plan.repair,
        "cost": tidy(plan.cost),
        "habitat": tidy(plan.habitat),
        "budget": plan.budget,
        "habitat_before": tidy(problem.value(nothing)),
        "gap_pct": plan.gap_pct,
        "targets": {
            name: {"weight": weight, "habitat_before": tidy(before), "habitat": tidy(after)}
            for (name, weight), (before, after) in zip(problem.weights.items(), by_target, strict=True)
        },
        "ranking": {
            "repair": list(problem.ids[ranked]),
            "cost": tidy(problem.cost[ranked].sum()),
            "habitat": tidy(problem.value(ranked)),
        },
    }


def in_words(result: dict[str, Any]) -> str:
    """The `summary` of a plan for a table, whose costs and habitat have no known units."""
    money = "{:,.10g}".format
    lines = [
        f"Repair: {' '.join(result['repair']) or 'nothing'}\n",
        spending(result, money),
        f"Connected habitat goes {change(result, '')}.",
        *by_target(result, ""),
        proof(result, "does better"),
        against_ranking(result, "", money),
    ]
    return "\n".join(lines)


def spending(result: dict[str, Any], money: Callable[[float], str], *, of_budget: bool = True) -> str:
    count = len(result["repair"])
    words = f"Repair {count} barrier{'' if count == 1 else 's'} for {money(result['cost'])}"
    return f"{words}, of a budget of {money(result['budget'])}." if of_budget else f"{words}."


def change(figures: dict[str, Any], unit: str) -> str:
    """`unit` follows an amount of habitat, as in " km"."""
    before, after = figures["habitat_before"], figures["habitat"]
    return f"from {before:,.3f} to {after:,.3f}{unit}, a gain of {after - before:,.3f}"


def by_target(result: dict[str, Any], unit: str) -> list[str]:
    """A line for each target, unless there is just one."""
    if [target["weight"] for target in result["targets"].values()] == [1]:
        return []
    return [
        f"  {name} (weight {target['weight']:g}): {target['habitat_before']:,.3f} to {target['habitat']:,.3f}{unit}"
        for name, target in result["targets"].items()
    ]


def proof(result: dict[str, Any], better: str) -> str:
    margin = " by more than that" if result["gap_pct"] else ""
    return f"Optimality gap: {result['gap_pct']:.3g}% (no plan {better}{margin})."


def against_ranking(result: dict[str, Any], unit: str, money: Callable[[float], str]) -> str:
    ranking = result["ranking"]
    advantage = result["habitat"] - ranking["habitat"]
    more = f"{advantage:,.3f}{unit} more" if advantage > 0 else "no more"
    return (
        f"Working down the ranking with the same budget reaches {ranking['habitat']:,.3f}{unit} "
        f"for {money(ranking['cost'])}: this plan opens {more}."
    )


def tidy(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")
