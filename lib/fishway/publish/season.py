"""What the map shows of the season's work, as the user chooses it: costs, a plan, and crews' notes."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fishway.plan import arguments

if TYPE_CHECKING:
    from fishway.config import Config
    from fishway.plan.assumptions import Assumptions


@dataclass(frozen=True)
class Season:
    """The first fields are `plan_repairs`' arguments. With neither budget nor goal there is no plan."""

    budget: float | None = None
    goal_pct: float | None = None
    species: Sequence[str] | None = None
    stage: str = "either"
    above: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    gap_pct: float = 0.1
    seconds: float = 60
    assumptions: "Assumptions | None" = None  # they also give each crossing's cost
    field_notes: bool = False  # show crews' names and comments
    is_example: bool = False  # nobody asked for this plan, so one that cannot be made is no error

    @property
    def has_plan(self) -> bool:
        return self.budget is not None or self.goal_pct is not None


def add_options(parser: argparse.ArgumentParser) -> None:
    """Give a script the options that `from_options` reads."""
    parser.add_argument("--species", type=arguments.names, metavar="A,B", help="the plan's (default: all)")
    parser.add_argument("--above", metavar="PLACE", help="plan only for the basin above it")
    arguments.add_stage(parser)
    arguments.add_pricing(parser)
    arguments.add_choices(parser)
    parser.add_argument(
        "--field-notes", action="store_true", help="show crews' names and comments on the map"
    )


def from_options(args: argparse.Namespace, cfg: "Config") -> Season:
    """The season that a command line asks for."""
    from fishway.plan import assumptions, user_sheets

    return Season(
        budget=assumptions.number_option(args, "budget"),
        goal_pct=assumptions.number_option(args, "goal", most=100),
        species=args.species,
        stage=args.stage or "either",
        above=args.above,
        weights=user_sheets.weights(args.weights or ""),
        gap_pct=user_sheets.amount(args.gap, "--gap", 100),
        seconds=user_sheets.amount(args.time_limit, "--time-limit"),
        assumptions=assumptions.from_options(args, cfg),
        field_notes=args.field_notes,
    )
