"""Habitat against budget, for the best plans and for the ranking."""

import logging
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fishway.files.drafts import replacing
from fishway.plan.optimize.baseline import follow_ranking
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan, best_plans

log = logging.getLogger(__name__)

_STEPS = 10
# A line's width on the page is about half a percent of the axis.
_GAP_PCT = 0.5
# Blue and vermilion stay apart under every common kind of colour blindness.
_BEST, _RANKING = "#0072B2", "#D55E00"


def budget_curve(problem: Problem, plan: Plan, seconds: float) -> list[Plan]:
    """`plan`, with the best plans from nothing up to twice its budget or the cost of every repair."""
    least = problem.cost[problem.mask(problem.forced_in)].sum()
    most = min(2 * plan.budget or np.inf, np.nansum(problem.cost))
    budgets = set(np.linspace(least, most, 2 * _STEPS + 1).tolist()) - {plan.budget}
    others = best_plans(problem, sorted(budgets), gap_pct=_GAP_PCT, seconds=seconds) if budgets else []
    return sorted([plan, *others], key=lambda each: each.budget)


def draw(problem: Problem, plan: Plan, sets: list[list[str]], unit: str, seconds: float) -> Figure:
    curve = budget_curve(problem, plan, seconds)
    budgets = [each.budget for each in curve]
    best = np.maximum.accumulate([each.habitat for each in curve])
    ranked = [problem.value(follow_ranking(problem, sets, budget)) for budget in budgets]

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    axes.step(budgets, best, "o-", where="post", color=_BEST, ms=4, label="Best plan", zorder=3)
    axes.step(budgets, ranked, "s--", where="post", color=_RANKING, ms=4, label="Working down the ranking")
    axes.plot(
        plan.budget,
        plan.habitat,
        "o",
        color="black",
        fillstyle="none",
        markersize=12,
        label=f"This plan: {plan.habitat:,.2f} for {plan.cost:,.10g}",
    )
    axes.set(
        title="Habitat against budget",
        xlabel="Budget",
        ylabel=f"Connected habitat ({unit})" if unit else "Connected habitat",
    )
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.locator_params(axis="x", nbins=6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="best")
    return figure


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)
    log.info("Wrote %s", path)
