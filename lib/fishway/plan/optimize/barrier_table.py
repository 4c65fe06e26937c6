"""A table of barriers to plan with, under Fishway's headings or OptiPass's."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fishway.errors import UsageError
from fishway.files.spreadsheet import Row, Sheet, refuse
from fishway.plan import user_sheets
from fishway.plan.optimize.problem import Problem
from fishway.plan.tree import Tree
from fishway.plan.user_sheets import cell, is_blank, plain_id
from fishway.table import objects

_ALIASES = {
    **dict.fromkeys(("barid", "bar_id", "barrier_id"), "id"),
    **dict.fromkeys(("dsid", "ds_id"), "downstream_id"),
    **dict.fromkeys(("cost1", "cost_1"), "cost"),
    **dict.fromkeys(("nproj", "n_proj"), "nproj"),
}
# Each is a column by itself, or is followed by a target's name or number.
_HEADINGS = {
    "after": "passability_after|post_?pass|post",
    "passability": "passability|pre_?pass|pre",
    "habitat": "habitat|us_?hab|hab",
}


class Columns(NamedTuple):
    """Those of one target. With no `after`, a repaired barrier passes every fish."""

    habitat: str
    passability: str
    after: str | None


def read_barrier_table(path: Path) -> Problem:
    """The problem in a CSV, tab-separated or xlsx file. docs/barrier-table.md gives its columns."""
    sheet = user_sheets.only_sheet(path, ["id", "downstream_id", "cost"], _ALIASES)
    user_sheets.BARRIERS.check(len(sheet.rows), sheet.label)
    targets = _targets(sheet)
    of_targets = [column for columns in targets.values() for column in columns if column]
    user_sheets.use_columns(sheet, ["id", "downstream_id"], ["cost", "nproj", "focus", *of_targets])
    rows = dict(user_sheets.by_id(sheet))
    cost = np.array([user_sheets.repair_cost(sheet, row) for row in rows.values()], dtype=float)
    numbers = [
        [_numbers(sheet, row, columns, can_repair) for columns in targets.values()]
        for row, can_repair in zip(rows.values(), ~np.isnan(cost), strict=True)
    ]
    for row in rows.values():
        if "focus" in row.cells and cell(sheet, row, "focus", blank=1) != 1:
            sheet.fault(row.line, "focus is not 1. To leave out the habitat above a barrier, make that 0.")
    tree = _tree(sheet, rows)
    refuse(sheet.faults, user_sheets.CONSEQUENCE)
    if not rows:
        raise UsageError(f"{sheet.label} lists no barriers.")

    # A repair that passes only some fish is a full repair, beside a barrier that stays and passes that share.
    habitat, before, after = np.moveaxis(np.array(numbers), 2, 0)
    passability = np.divide(before, after, out=np.ones_like(before), where=after > 0)
    by_fragment = np.vstack([np.zeros(len(targets)), habitat[tree.barrier[1:]]]) * tree.reachable(after)
    return Problem(tree, objects(rows), cost, passability, by_fragment, dict.fromkeys(targets, 1.0))


def _numbers(sheet: Sheet, row: Row, columns: Columns, can_repair: bool) -> tuple[float, float, float]:
    """Habitat, and passability before and after a repair."""
    before = cell(sheet, row, columns.passability, most=1)
    after = cell(sheet, row, columns.after, most=1, blank=1) if columns.after and can_repair else 1
    if after < before:
        sheet.fault(
            row.line, f"{columns.after} is under {columns.passability}, but a repair cannot pass fewer fish."
        )
    return cell(sheet, row, columns.habitat), before, after


def _targets(sheet: Sheet) -> dict[str, Columns]:
    """Each target's columns. A column with no target's name serves those that have none of their own."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in _HEADINGS}
    for column in sheet.columns:
        if "_" in column and not user_sheets.has_numbers(sheet, column):
            continue
        for kind, pattern in _HEADINGS.items():
            if match := re.fullmatch(rf"(?:{pattern})(?:_(.+)|(\d.*))?", column):
                if (other := found[kind].setdefault(match[1] or match[2] or "", column)) != column:
                    raise UsageError(f"{sheet.label} has both {other} and {column}. Keep one.")
                break
    habitats, passabilities, afters = found["habitat"], found["passability"], found["after"]
    if not habitats:
        raise user_sheets.no_column(sheet, "habitat")
    if "" in habitats and len(habitats) > 1:
        raise UsageError(
            f"{sheet.label} has {' and '.join(habitats.values())}. "
            "Give one column of habitat, or one with its name for each target."
        )
    if list(habitats) == [""] and list(afters) == ["1"]:  # OptiPass numbers a lone target's projects
        afters = {"": afters["1"]}
    for columns in (passabilities, afters):
        if strays := sorted(columns.keys() - {"", *habitats}):
            raise user_sheets.no_column(sheet, f"habitat_{strays[0]}, to go with {columns[strays[0]]}")
    if "" not in passabilities and habitats.keys() - passabilities.keys():
        raise user_sheets.no_column(sheet, "passability")
    return {
        name or "habitat": Columns(
            column, passabilities.get(name) or passabilities[""], afters.get(name, afters.get(""))
        )
        for name, column in habitats.items()
    }


def _tree(sheet: Sheet, rows: dict[str, Row]) -> Tree:
    above: dict[str | None, list[str]] = {}
    for barrier, row in rows.items():
        below = plain_id(row.cells["downstream_id"])
        if below not in rows and not is_blank(below):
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
