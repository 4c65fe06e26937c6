"""Users' tables of barriers and of costs, and the amounts that they type."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fishway.errors import UsageError
from fishway.plan.arguments import names
from fishway.plan.problem import Problem
from fishway.plan.tree import Tree
from fishway.sources import cells
from fishway.sources.limits import Limit
from fishway.sources.spreadsheet import Row, Sheet, read_sheet, refuse
from fishway.table import objects

log = logging.getLogger(__name__)

BARRIERS = Limit(50_000, "barriers in a plan")
_LARGEST = 1e15
_CONSEQUENCE = "Nothing was planned."
# What spreadsheets, R and OptiPass write for a missing value.
_BLANK = {"", "na", "n/a", "nan", "none", "null", "-", "#n/a"}
_DOLLARS = re.compile(r"^\$\s*|\s*\$$")


@dataclass(frozen=True)
class Estimate:
    """What a user knows of one barrier. None: use the default. A cost of NaN: it cannot be repaired."""

    cost: float | None
    passability: float | None


def amount(text: str, name: str, most: float = _LARGEST) -> float:
    """A number from the command line, such as `250000` or `$250,000`."""
    try:
        return _within(cells.number(_money(text.strip()), "."), text, most)
    except ValueError as error:
        raise UsageError(f"{name}: {error}.") from None


def weights(text: str) -> dict[str, float]:
    """`co=3,bt=1`, or `coho = 3 bull trout = 1`."""
    pairs = [word.partition("=") for word in names(re.sub(r"\s*[=:]\s*([^\s,;]*)", r"=\1,", text))]
    if not all(number for _, _, number in pairs) or len({name.lower() for name, _, _ in pairs}) < len(pairs):
        raise UsageError(f'The weights "{text}" should give each name once, as in NAME=3,OTHER=0.5.')
    return {name.lower(): amount(number, f"The weight of {name}") for name, _, number in pairs}


def read_barrier_table(path: Path) -> Problem:
    """Columns `id`, `downstream_id`, `cost`, `habitat`, `passability`.

    For several targets there is a `habitat_<target>` for each, and a `passability_<target>` where it differs.
    """
    sheet = read_sheet(path, ["id", "downstream_id", "cost"])
    BARRIERS.check(len(sheet.rows), sheet.label)
    targets = _targets(sheet)
    rows = dict(_by_id(sheet))
    numbers = {
        barrier: [
            _cell(sheet, row, "cost", blank=math.nan),
            *(_cell(sheet, row, habitat) for habitat, _ in targets.values()),
            *(_cell(sheet, row, passability, most=1) for _, passability in targets.values()),
        ]
        for barrier, row in rows.items()
    }
    tree = _tree(sheet, rows)
    refuse(sheet.faults, _CONSEQUENCE)
    if not rows:
        raise UsageError(f"{sheet.label} lists no barriers.")
    cost, habitat, passability = np.split(np.array(list(numbers.values())), [1, 1 + len(targets)], axis=1)
    by_fragment = np.vstack([np.zeros(len(targets)), habitat[tree.barrier[1:]]])
    return Problem(tree, objects(rows), cost[:, 0], passability, by_fragment, dict.fromkeys(targets, 1.0))


def read_estimates(path: Path) -> dict[str, Estimate]:
    """Columns `id`, and `cost` or `passability` or both."""
    aliases = dict.fromkeys(("aggregated_crossings_id", "crossing_id"), "id")
    sheet = read_sheet(path, ["id"], aliases | {"cost": "cost", "passability": "passability"})
    if not {"cost", "passability"} & set(sheet.columns):
        found = ", ".join(sheet.columns)
        raise UsageError(f"{sheet.label} has no column cost or passability. Its columns are: {found}.")
    unused = [column for column in sheet.columns if column and column not in ("id", "cost", "passability")]
    for absent in {"cost", "passability"} - set(sheet.columns) if unused else ():
        log.warning("%s has no column %s. Not used: %s.", sheet.label, absent, ", ".join(unused))
    estimates = {
        barrier.lower(): Estimate(
            _cell(sheet, row, "cost", blank=math.nan) if "cost" in row.cells else None,
            None if _is_blank(row.cells.get("passability", "")) else _cell(sheet, row, "passability", most=1),
        )
        for barrier, row in _by_id(sheet)
    }
    refuse(sheet.faults, _CONSEQUENCE)
    return estimates


def _targets(sheet: Sheet) -> dict[str, tuple[str, str]]:
    """Each target's habitat and passability columns."""
    habitats = [column for column in sheet.columns if column.startswith("habitat_")]
    targets = {}
    for habitat in ["habitat"] if "habitat" in sheet.columns or not habitats else habitats:
        own = habitat.replace("habitat", "passability", 1)
        pair = habitat, own if own in sheet.columns else "passability"
        for column in pair:
            if (count := sheet.columns.count(column)) != 1:
                fault = "more than one" if count else "no"
                found = ", ".join(sheet.columns)
                raise UsageError(f"{sheet.label} has {fault} column {column}. Its columns are: {found}.")
        targets[habitat.removeprefix("habitat_")] = pair
    return targets


def _by_id(sheet: Sheet) -> Iterator[tuple[str, Row]]:
    lines: dict[str, int] = {}
    for row in sheet.rows:
        if not (barrier := _id(row.cells["id"])):
            sheet.fault(row.line, "the id is blank.")
        elif lines.setdefault(barrier, row.line) != row.line:
            sheet.fault(row.line, f'id "{barrier}" is on line {lines[barrier]} too.')
        else:
            yield barrier, row


def _id(text: str) -> str:
    """A column of whole numbers with a blank in it comes back from pandas as 1.0, 2.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _tree(sheet: Sheet, rows: dict[str, Row]) -> Tree:
    above: dict[str | None, list[str]] = {}
    for barrier, row in rows.items():
        below = _id(row.cells["downstream_id"])
        if below not in rows and not _is_blank(below):
            sheet.fault(row.line, f'downstream_id "{below}" is not an id. At an outlet, leave it blank.')
        above.setdefault(below if below in rows else None, []).append(barrier)
    order: list[str | None] = [None]
    parent = [-1]
    for fragment, lower in enumerate(order):
        order += above.get(lower, [])
        parent += [fragment] * len(above.get(lower, []))
    for barrier in rows.keys() - set(order):
        sheet.fault(rows[barrier].line, f'going downstream from "{barrier}" leads round in a circle.')
    number = {barrier: index for index, barrier in enumerate([None, *rows], -1)}
    return Tree(np.array(parent), np.array([number[barrier] for barrier in order]))


def _is_blank(text: str) -> bool:
    return text.lower() in _BLANK


def _cell(
    sheet: Sheet, row: Row, column: str, *, most: float = _LARGEST, blank: float | None = None
) -> float:
    text = row.cells[column]
    if _is_blank(text) and blank is not None:
        return blank
    try:
        if most == 1 and text.endswith("%"):
            return _within(sheet.number(text[:-1].strip()) / 100, text, most)
        return _within(sheet.number(_money(text) if column == "cost" else text), text, most)
    except ValueError as error:
        sheet.fault(row.line, f"{column} {error}." if text else f"{column} is blank.")
        return math.nan


def _money(text: str) -> str:
    digits = _DOLLARS.sub("", text)
    if re.fullmatch(r"\d{4,},\d{3}", digits):
        raise ValueError(f'"{text}" could be {digits.replace(",", "")} or {digits[:-4]}: leave out the comma')
    return digits


def _within(number: float, text: str, most: float) -> float:
    if not 0 <= number <= most:
        raise ValueError(f'"{text}" is not between 0 and {most:g}')
    return number
