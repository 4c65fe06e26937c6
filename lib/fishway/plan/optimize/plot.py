"""Habitat against budget, for the best plans and for the ranking."""

import logging
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from fishway.files.drafts import replacing
from fishway.files.terminal import stale_notice
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.plan.optimize.solver import Plan

log = logging.getLogger(__name__)

# Blue and vermilion stay apart under every common kind of colour blindness.
_BEST, _RANKING = "#0072B2", "#D55E00"


def draw_curve(
    curve: pd.DataFrame,
    plan: Plan,
    *,
    place: str = "",
    species: str = "",
    currency: str = "",
    unit: str = "",
    quantity: str = "Connected habitat",
    extremes: Mapping[str, float] | None = None,
) -> Figure:
    """Habitat against budget, as steps: it stays level until the next repair can be paid for.

    Args:
        curve: A row for each step, by rising `cost`, with the best plan's `habitat` and the `ranking`'s.
        plan: The plan to mark.
        place: The area, in words. It and `species` go in the title.
        currency: Of the costs, such as CAD.
        unit: Of the habitat, such as km.
        quantity: What the habitat is, for its axis.
        extremes: Two other outcomes of the plan to mark, by their labels.
    """
    end = max(curve.cost.max(), min(2 * plan.budget, 2 * curve.cost.max())) or 1
    steps = pd.concat([curve, curve.tail(1).assign(cost=end)])

    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.step(steps.cost, steps.habitat, where="post", color=_BEST, lw=2.5, label="Best plan")
    axes.step(steps.cost, steps.ranking, "--", where="post", color=_RANKING, label="Working down the ranking")
    label = " ".join(f"This plan: {plan.habitat:,.1f} {unit} for {currency} {plan.cost:,.10g}".split())
    axes.plot(plan.cost, plan.habitat, "o", color="black", mfc="white", ms=9, mew=2, label=label)
    for marker, (what, habitat) in zip("x+", (extremes or {}).items(), strict=False):
        axes.plot(plan.cost, habitat, marker, color="black", ms=8, label=f"{what}: {habitat:z,.1f} {unit}")

    subject = " · ".join(filter(None, (species, place)))
    axes.set_title(f"Habitat against budget\n{textwrap.fill(subject, 80)}".strip(), parse_math=False)
    axes.set_xlabel(f"Budget ({currency})" if currency else "Budget")
    axes.set_ylabel(f"{quantity} ({unit})" if unit else quantity, parse_math=False)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.locator_params(axis="x", nbins=6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    for text in figure.legend(loc="outside lower center", ncols=2, frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def draw_plan(plan: RepairPlan, place: str | None = None) -> Figure:
    """The habitat that each budget opens, for a plan of the model. `place` is the plan's unless it is given."""
    before, ends = plan.summary["habitat_before"], plan.summary["range"]
    curve = plan.curve()
    curve[["habitat", "ranking"]] -= before
    labels = {"all_are_barriers": "If all unvisited crossings are barriers", "none_is": "If none is"}
    extremes = {label: ends[end]["habitat"] - ends[end]["habitat_before"] for end, label in labels.items()}
    gain = max(plan.plan.habitat - before, 0)
    is_in_doubt = any(abs(extreme - gain) >= 0.05 for extreme in extremes.values())
    figure = draw_curve(
        curve,
        replace(plan.plan, habitat=gain),
        place=place or plan.place,
        species=plan.species_names,
        currency=plan.currency,
        unit=plan.unit,
        quantity="Habitat opened"
        if ends["all_are_barriers"] == ends["none_is"]
        else "Expected habitat opened",
        extremes=extremes if is_in_doubt else None,
    )
    if plan.stale:
        figure.suptitle(stale_notice(plan.stale).strip(), color="firebrick", fontsize="medium", wrap=True)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write the figure whole, as PNG, SVG or PDF by the path's suffix."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)
    log.info("Wrote %s", path)
