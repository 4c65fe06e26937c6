"""The budget and the goal that a report takes when it is given none."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd
import yaml

from fishway.paths import DATA_RAW


@dataclass(frozen=True)
class _Defaults:
    budget: float
    currency: str
    share_of_all_costs: float
    status_bands_pct: list[float]


def default_budget(currency: str, read_crossings: Callable[[], pd.DataFrame]) -> tuple[float, str]:
    """A budget, and a sentence that says how it was chosen.

    Args:
        currency: Of the costs; blank if it is not known.
        read_crossings: Gives the facts of the area's crossings, if they are needed.
    """
    defaults = _defaults()
    if currency == defaults.currency:
        return defaults.budget, "No budget was given, so this one is an example."
    crossings = read_crossings()
    every_repair = crossings.cost[crossings.can_repair & (crossings.upstream_km > 0)]
    if every_repair.empty:
        return 0, "No barrier has a cost yet. COSTS, RATES or DEFAULT_COST gives them one."
    share = float(f"{every_repair.sum() * defaults.share_of_all_costs:.2g}")
    if share < every_repair.min():
        return every_repair.min(), "No budget was given, so this one is the cost of the cheapest repair."
    return (
        share,
        f"No budget was given, so this one is about {defaults.share_of_all_costs:.0%} of the cost of every repair.",
    )


def default_goal(status_pct: float) -> tuple[float, str]:
    """The goal, in percent, for an area with this status, and a sentence that says how it was chosen."""
    bands = _defaults().status_bands_pct
    goal = next((top for top in bands if top > status_pct), bands[-1])
    listed = ", ".join(f"{top:g}" for top in bands)
    return goal, f"No goal was given, so it is the next of the usual bands of status ({listed}%)."


@cache
def _defaults() -> _Defaults:
    return _Defaults(**yaml.safe_load((DATA_RAW / "report.yaml").read_text(encoding="utf-8")))
