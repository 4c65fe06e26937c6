"""A repair plan set beside doing nothing and beside the ranking, as data and in words."""

from typing import Any

from fishway.plan.optimize.baseline import follow_ranking
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan

# Enough to hide floating-point noise, and no more.
_DIGITS = 12


def summary(problem: Problem, plan: Plan, sets: list[list[str]]) -> dict[str, Any]:
    nothing, ranked = problem.mask([]), follow_ranking(problem, sets, plan.budget)
    by_target = zip(problem.reached(nothing), problem.reached(problem.mask(plan.repair)), strict=True)
    return {
        "repair": plan.repair,
        "cost": _tidy(plan.cost),
        "habitat": _tidy(plan.habitat),
        "budget": plan.budget,
        "habitat_before": _tidy(problem.value(nothing)),
        "gap_pct": plan.gap_pct,
        "targets": {
            name: {"weight": weight, "habitat_before": _tidy(before), "habitat": _tidy(after)}
            for (name, weight), (before, after) in zip(problem.weights.items(), by_target, strict=True)
        },
        "ranking": {
            "repair": list(problem.ids[ranked]),
            "cost": _tidy(problem.cost[ranked].sum()),
            "habitat": _tidy(problem.value(ranked)),
        },
    }


def in_words(result: dict[str, Any], unit: str) -> str:
    """`unit` follows each amount of habitat, as in " km"."""
    before, after, ranking = result["habitat_before"], result["habitat"], result["ranking"]
    count, advantage = len(result["repair"]), after - ranking["habitat"]
    lines = [
        f"Repair {count} barrier{'' if count == 1 else 's'} for {result['cost']:,.10g}, "
        f"of a budget of {result['budget']:,.10g}.",
        f"Connected habitat goes from {before:,.3f} to {after:,.3f}{unit}, a gain of {after - before:,.3f}.",
    ]
    if [target["weight"] for target in result["targets"].values()] != [1]:
        lines += [
            f"  {name} (weight {target['weight']:g}): "
            f"{target['habitat_before']:,.3f} to {target['habitat']:,.3f}{unit}"
            for name, target in result["targets"].items()
        ]
    proof = "no plan does better" if result["gap_pct"] == 0 else "no plan does better by more than that"
    lines.append(f"Optimality gap: {result['gap_pct']:.3g}% ({proof}).")
    lines.append(
        f"Working down the ranking with the same budget reaches {ranking['habitat']:,.3f}{unit} "
        f"for {ranking['cost']:,.10g}: "
        + (f"this plan opens {advantage:,.3f}{unit} more." if advantage > 0 else "this plan opens no more.")
    )
    return "\n".join(lines)


def _tidy(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")
