"""What a user tells a plan to assume, and what it assumes when told nothing."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml

from fishway.config import Config
from fishway.paths import DATA_RAW
from fishway.plan.estimates import Estimate, read_estimates
from fishway.plan.user_sheets import amount


@dataclass(frozen=True)
class Assumptions:
    """Barriers go by any of their ids. Shares and chances are from 0 to 1. None leaves a thing to the data."""

    default_cost: float | None = None  # of a barrier with no cost of its own, in place of the rates
    default_passability: float | None = None  # of a barrier with none of its own, visited or not
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    ignore_below: bool = False  # take the barriers below the area to be passable
    forced_in: Sequence[str] = ()
    forced_out: Sequence[str] = ()
    rates: Path | None = None  # the user's table of rates
    chance_passable: float | None = None  # that an unvisited crossing is no barrier
    confirmed_only: bool = False


AS_THE_DATA_SAYS = Assumptions()


@dataclass(frozen=True)
class Defaults:
    """data-raw/planning.yaml, which explains each."""

    chance_passable: float
    chance_passable_source: str
    enough_assessments: int
    gentle_gradient_pct: float


@cache
def defaults() -> Defaults:
    return Defaults(**yaml.safe_load((DATA_RAW / "planning.yaml").read_text(encoding="utf-8")))


def from_options(args: argparse.Namespace, cfg: Config) -> Assumptions:
    """The assumptions in the options of `arguments.add_pricing` and, if they were added, `add_choices`."""
    options = vars(args)
    return Assumptions(
        default_cost=number_option(args, "default_cost"),
        default_passability=number_option(args, "passability", most=1),
        estimates=read_estimates(args.costs, cfg) if args.costs else {},
        ignore_below=options.get("ignore_below", False),
        forced_in=options.get("force_in", ()),
        forced_out=options.get("force_out", ()),
        rates=args.rates,
        chance_passable=number_option(args, "chance_passable", most=1),
        confirmed_only=options.get("confirmed", False),
    )


def number_option(args: argparse.Namespace, name: str, most: float = 1e15) -> float | None:
    """An option as a number from 0 to `most`, or None if it was not given."""
    text = vars(args).get(name)
    return None if text is None else amount(text, f"--{name.replace('_', '-')}", most)
