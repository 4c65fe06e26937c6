"""A user's file of what repairs would cost, and of how many fish each barrier passes today."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fishway.config import Config
from fishway.errors import UsageError
from fishway.files.spreadsheet import Row, Sheet, refuse
from fishway.plan import user_sheets
from fishway.plan.targets import chosen_species

_ALIASES = {
    **dict.fromkeys(("aggregated_crossings_id", "crossing_id", "crossing", "barrier_id", "barid"), "id"),
    **{name: name for name in ("cost", "passability", "nproj")},
}
# Headings that may hold what a plan needs. Taking the defaults in their place would give a wrong plan.
_LIKE = {"cost": r"cost|price", "passability": r"(?<!chance_)passab|^pre_?pass|^pass$"}
_AFTER_REPAIR = r"^post_?pass|^passability_after"


@dataclass(frozen=True)
class Estimate:
    """What a user knows of one barrier. None: use the default. A cost of NaN: it cannot be repaired."""

    cost: float | None
    passability: float | None
    by_species: Mapping[str, float] = field(default_factory=dict)  # passabilities that take its place
    line: int = field(default=0, compare=False)


def read_estimates(path: Path, cfg: Config) -> dict[str, Estimate]:
    """By id as typed. The columns are `id`, and any of `cost`, `passability` and `passability_<species>`."""
    sheet = user_sheets.only_sheet(path, ["id"], _ALIASES)
    # The last row of a workbook that Fishway wrote.
    sheet.rows[:] = [row for row in sheet.rows if row.cells["id"].lower() != "total"]
    of_species = _species_columns(sheet, cfg)
    used = ["cost", "passability", "nproj", *of_species]
    for column in sheet.columns:
        if re.search(_AFTER_REPAIR, column):
            raise UsageError(
                f"{sheet.label} has {column}, but in the model a repair passes every fish. Remove it."
            )
        for name, pattern in _LIKE.items():
            is_stray = column not in used and name not in sheet.columns and re.search(pattern, column)
            if is_stray and user_sheets.has_numbers(sheet, column):
                raise UsageError(f"{sheet.label} has {column} but no column {name}. Rename it, or remove it.")
    if not set(used) & set(sheet.columns):
        raise user_sheets.no_column(sheet, "cost or passability")
    user_sheets.use_columns(sheet, ["id"], used)
    estimates = {
        barrier: Estimate(
            user_sheets.repair_cost(sheet, row),
            _passability(sheet, row, "passability"),
            _by_species(sheet, row, of_species),
            row.line,
        )
        for barrier, row in user_sheets.by_id(sheet)
    }
    refuse(sheet.faults, user_sheets.CONSEQUENCE)
    return estimates


def _species_columns(sheet: Sheet, cfg: Config) -> dict[str, list[str]]:
    """Each column of passability for some species, and their codes. Those for the most species come first."""
    columns = {}
    for column in sheet.columns:
        match = re.fullmatch(r"passability_(.+)|(.+)_passability", column)
        if match and not re.search(_AFTER_REPAIR, column):
            try:
                columns[column] = chosen_species(cfg, [match[1] or match[2]])
            except UsageError as error:
                if user_sheets.has_numbers(sheet, column):
                    raise UsageError(f"{sheet.label}, column {column}: {error}") from None
    return dict(sorted(columns.items(), key=lambda entry: -len(entry[1])))


def _by_species(sheet: Sheet, row: Row, columns: dict[str, list[str]]) -> dict[str, float]:
    """A species' own column comes before its group's."""
    values: dict[str, float] = {}
    source: dict[str, str] = {}
    for column, codes in columns.items():
        if (value := _passability(sheet, row, column)) is None:
            continue
        if (other := source.get(codes[0])) and columns[other] == codes and values[codes[0]] != value:
            sheet.fault(row.line, f"{other} and {column} are for the same fish, and differ.")
        values |= dict.fromkeys(codes, value)
        source |= dict.fromkeys(codes, column)
    return values


def _passability(sheet: Sheet, row: Row, column: str) -> float | None:
    return (
        None
        if user_sheets.is_blank(row.cells.get(column, ""))
        else user_sheets.cell(sheet, row, column, most=1)
    )
