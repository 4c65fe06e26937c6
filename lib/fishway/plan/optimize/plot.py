"""Habitat against budget, for the best plans and for the ranking."""

import logging
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fishway.files.drafts import replacing
from fishway.files.terminal import stale_notice
from fishway.plan.optimize.plan_figures import PlanFigures
from fishway.plan.optimize.solver import Plan

log = logging.getLogger(__name__)

# Blue and vermilion stay apart under every common kind of colour blindness.
_BEST, _RANKING = "#0072B2", "#D55E00"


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


def draw_plan(plan: PlanFigures) -> Figure:
    """`draw_curve` for a plan of the model, with a notice if it rests on stale groups."""
    labels = {
        "place": plan.place,
        "species": plan.species_names,
        "currency": plan.currency,
        "unit": plan.unit,
    }
    figure = draw_curve(plan.curve(), plan.plan, **labels)
    if plan.stale:
        figure.suptitle(stale_notice(plan.stale).strip(), color="firebrick", fontsize="medium", wrap=True)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write the figure whole, as PNG, SVG or PDF by the path's suffix."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)
    log.info("Wrote %s", path)
