"""A plan for an area, and what it assumes, in words."""

import math
from collections import Counter

import pandas as pd

from fishway.files.terminal import some_of, stale_notice
from fishway.files.writers import columns_as_text
from fishway.plan.area import Area
from fishway.plan.facts import ASSESS_FIRST, CONFIRMED
from fishway.plan.optimize import outcome
from fishway.plan.optimize.plan_figures import PlanFigures
from fishway.plan.reaches import habitat_amount
from fishway.plan.targets import STAGE_LABELS
from fishway.plan.unvisited import is_unvisited
from fishway.table import Table

_NAMES = {"aggregated_crossings_id": "crossing", "stream_name": "stream"}
_REPAIRS = _NAMES | {
    "road_class": "road",
    "habitat": "habitat above",
    "cost": "cost",
    "cost_source": "cost from",
}
_WANTING = _NAMES | {"structure_name": "name", "upstream_km": "km above", "cost_source": "why"}
_BASES = {
    "own": "your own figure",
    "measured": "a measured span and the road's class and surface",
    "typical": "the rate for an unmeasured crossing of its kind",
    "none": "no cost, and so are never bought",
    "ruled out": "been ruled out by your costs file or lists, or as natural",
}
_LISTED = 10


def place_in_words(area: Area, above: str | None) -> str:
    groups = some_of(area.wsgs, 6) if area.frame.is_atlas else area.frame.name
    return f"{groups}, above {above.strip()}" if above else groups


def plan_in_words(plan: PlanFigures) -> str:
    """The repairs in tables, and then what they cost and open."""
    parts = [f"{stale_notice(plan.stale)}{plan.species_names}, {STAGE_LABELS[plan.stage]}: {plan.place}"]
    titles = {
        CONFIRMED: "Confirmed repairs",
        ASSESS_FIRST: "Assess first, and repair if they prove to be barriers",
    }
    for certainty, title in titles.items():
        repairs = plan.repairs[plan.repairs.certainty == certainty]
        if len(repairs):
            parts.append(f"{title}: {plan.money(repairs.cost.sum())}\n{_table(plan, repairs, _REPAIRS)}")
    if reason := why_no_repairs(plan):
        parts.append(reason)
    if also := plan.figures["also_assess"]:
        parts.append(
            f"Assess these too, since the gain depends on whether fish can pass them: {some_of(also, _LISTED)}."
        )
    if count := len(plan.wanting_cost):
        shown = f", of which the first {_LISTED}" if count > _LISTED else ""
        table = _table(plan, plan.wanting_cost.head(_LISTED), _WANTING)
        parts.append(f"Never bought until COSTS= gives them a cost: {count}{shown}\n{table}")
    if done := plan.figures["finished"]:
        parts.append(f"Already rehabilitated, and passable in these figures: {some_of(done, _LISTED)}.")
    return "\n\n".join([*parts, "\n".join(_figures(plan))])


def why_no_repairs(plan: PlanFigures) -> str:
    """For a budget that buys nothing, what would buy something. Otherwise blank."""
    if plan.plan.repair or plan.cost_gap_pct is not None:
        return ""
    kind = "confirmed barriers" if plan.choice.facts.assumptions.confirmed_only else "barriers"
    least = plan.problem.least_useful_budget()
    if least is None:
        return f"No budget would open habitat by repairing only the {kind} that can be bought."
    return f"Opening any habitat by repairing {kind} takes at least {plan.money(least)}."


def _table(plan: PlanFigures, rows: pd.DataFrame, headings: dict[str, str]) -> str:
    """Money is in whole units if it has a currency. Columns with nothing in them are left out."""
    if plan.currency and "cost" in headings:
        rows = rows.assign(cost=rows.cost.map(plan.money))
    return columns_as_text(
        rows, {name: heading for name, heading in headings.items() if rows[name].notna().any()}
    )


def _figures(plan: PlanFigures) -> list[str]:
    result, unit = plan.figures, f" {plan.unit}"
    low, high = result["range"]["all_are_barriers"], result["range"]["none_is"]
    for_goal = plan.cost_gap_pct is not None
    spent = outcome.spending(result, plan.money, of_budget=not for_goal)
    if low == high:
        lines = [
            spent,
            f"Connected habitat goes {outcome.change(result, unit)}.",
            *outcome.by_target(result, unit),
        ]
    else:
        chance = plan.choice.facts.chance
        lines = [
            spent,
            f"Expected connected habitat goes {outcome.change(result, unit)}.",
            *outcome.by_target(result, unit),
            f"  If all unvisited crossings are barriers: {outcome.change(low, unit)}.",
            f"  If none is: {outcome.change(high, unit)}.",
            f"  Each has a {chance.passable:.0%} chance of being passable: {chance.source}.",
        ]
    lines += _status(plan)
    if for_goal:
        return [*lines, outcome.proof(result, "is cheaper")]
    return [*lines, outcome.proof(result, "does better"), outcome.against_ranking(result, unit, plan.money)]


def _status(plan: PlanFigures) -> list[str]:
    status, unit = plan.figures["status"], plan.area.unit
    if not status["total_km"]:
        return []
    line = (
        f"Connectivity status goes from {status['status_pct_before']:.1f}% to {status['status_pct']:.1f}% "
        f"of {status['total_km']:,.2f} {unit}"
    )
    plain = habitat_amount(plan.choice.reaches, plan.area.species, plan.stage).sum()
    if not math.isclose(plain, status["total_km"], abs_tol=1e-5):
        line += " (some rearing counts extra)"
    if plan.goal_pct is None:
        return [f"{line}."]
    short = f"{status['needed_km']:,.2f} {unit} short of" if status["needed_km"] else "which meets"
    return [f"{line}, {short} the goal of {plan.goal_pct:g}%."]


def assumptions_in_words(plan: PlanFigures) -> dict[str, str]:
    """Labels and sentences, for a report or a workbook. The rates come last."""
    facts, barriers = plan.choice.facts, plan.choice.barriers
    given, area = facts.assumptions, plan.area
    words = {"Area": f"{plan.place}. Only habitat inside it counts.", "Species": plan.species_names}
    words["Habitat"] = f"{STAGE_LABELS[plan.stage].capitalize()} that the fish can reach, in {plan.unit}."
    if plan.unit != area.unit:
        words["Weights"] = ", ".join(f"{code} {weight:g}" for code, weight in plan.problem.weights.items())
    if plan.cost_gap_pct is None:
        words["Aim"] = f"The most expected habitat for {plan.money(plan.plan.budget)}."
    else:
        words["Aim"] = f"The cheapest repairs that bring connectivity status to {plan.goal_pct:g}%."
    counts = Counter(barriers.cost_basis.tolist())
    parts = [f"{counts[basis]:,} have {meaning}" for basis, meaning in _BASES.items() if counts[basis]]
    words["Costs"] = f"Of {len(barriers):,} barriers, {'; '.join(parts) or 'none has a cost'}."
    if unvisited := int(is_unvisited(barriers).sum()):
        words["Unvisited crossings"] = (
            f"There are {unvisited:,}. Each has a {facts.chance.passable:.0%} chance of being passable: "
            f"{facts.chance.source}. One that is bought is charged in full, as if it were a barrier."
        )
    words["Barriers"] = (
        f"One with no passability of its own passes {given.default_passability or 0:.0%} of fish. "
        "A repaired one passes all."
    )
    words["Status"] = (
        "The share of habitat with no barrier below it. An unvisited crossing counts as a barrier, "
        "and some rearing counts extra, as the Canadian Wildlife Federation defines it."
    )
    choices = {
        "May be bought": "Only confirmed barriers." if given.confirmed_only else "",
        "Below the area": "Barriers there are taken to be passable." if given.ignore_below else "",
        "Forced in": ", ".join(given.forced_in),
        "Forced out": ", ".join(given.forced_out),
        "Stale": stale_notice(plan.stale).strip(),
    }
    words |= {label: text for label, text in choices.items() if text}
    if plan.rates and (counts["measured"] or counts["typical"]):
        words |= dict(plan.rates.assumptions())
    return words


def why_not_bought(barriers: Table) -> str:
    """Why none of these barriers may be bought, those with the most habitat above first."""
    barriers = barriers.sort(-barriers.upstream_km, "id")
    has_no_cost = barriers.cost_basis == "none"
    kinds = {"With no cost": has_no_cost, "Ruled out, forced out or not confirmed": ~has_no_cost}
    return " ".join(
        f"{why}: {some_of(barriers.id[rows].tolist())}." for why, rows in kinds.items() if rows.any()
    )
