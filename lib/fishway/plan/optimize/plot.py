"""Habitat against budget, for the best plans and for the ranking."""

import logging
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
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


def draw_curve(
    curve: pd.DataFrame, plan: Plan, *, place: str = "", species: str = "", currency: str = "", unit: str = ""
) -> Figure:
    """Habitat against budget, as steps: it stays level until the next repair can be paid for.

    Args:
        curve: A row for each step, by rising `cost`, with the best plan's `habitat` and the `ranking`'s. Any
            `habitat_low` and `habitat_high` are shaded as the range.
        plan: The plan to mark.
        place: The area, in words. It and `species` go in the title.
        currency: Of the costs, such as CAD.
        unit: Of the habitat, such as km.
    """
    end = max(curve.cost.max(), min(2 * plan.budget, 2 * curve.cost.max())) or 1
    steps = pd.concat([curve, curve.tail(1).assign(cost=end)])
    is_uncertain = "habitat_low" in curve and not np.allclose(curve.habitat_low, curve.habitat_high)

    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    best = "Best plan, expected" if is_uncertain else "Best plan"
    axes.step(steps.cost, steps.habitat, where="post", color=_BEST, lw=2, label=best, zorder=3)
    if is_uncertain:
        label = "Range: all unvisited crossings are barriers, to none is"
        low, high = steps.habitat_low, steps.habitat_high
        axes.fill_between(steps.cost, low, high, step="post", color=_BEST, alpha=0.12, lw=0, label=label)
    axes.step(steps.cost, steps.ranking, "--", where="post", color=_RANKING, label="Working down the ranking")
    label = " ".join(f"This plan: {plan.habitat:,.1f} {unit} for {currency} {plan.cost:,.10g}".split())
    axes.plot(plan.cost, plan.habitat, "o", color="black", mfc="white", ms=9, mew=2, label=label, zorder=4)

    subject = ", ".join(filter(None, (species, place)))
    title = textwrap.fill(f"Habitat against budget: {subject}" if subject else "Habitat against budget", 80)
    axes.set_title(title, parse_math=False)
    axes.set_xlabel(f"Budget ({currency})" if currency else "Budget")
    axes.set_ylabel(f"Connected habitat ({unit})" if unit else "Connected habitat", parse_math=False)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.locator_params(axis="x", nbins=6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    for text in figure.legend(loc="outside lower center", ncols=2, frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write the figure whole, as PNG, SVG or PDF by the path's suffix."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)
    log.info("Wrote %s", path)
