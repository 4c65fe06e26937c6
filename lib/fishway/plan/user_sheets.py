"""What a table of barriers and a file of costs share: their ids and cells, and the amounts that users type."""

import logging
import math
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.limits import Limit
from fishway.files.spreadsheet import Row, Sheet, read_sheets
from fishway.plan.arguments import names

log = logging.getLogger(__name__)

BARRIERS = Limit(50_000, "barriers in a plan")
_LARGEST = 1e15
CONSEQUENCE = "Nothing was planned."
# What spreadsheets, R and OptiPass write for a missing value.
_BLANK = {"", "na", "n/a", "nan", "none", "null", "-", "#n/a"}
_DOLLARS = re.compile(r"^\$\s*|\s*\$$")


def amount(text: str, name: str, most: float = _LARGEST) -> float:
    """A number from the command line, such as `250000` or `$250,000`; or `50%` if `most` is 1 or 100."""
    try:
        if most in (1, 100) and text.strip().endswith("%"):
            return _within(cells.number(text.strip()[:-1].strip(), ".") * most / 100, text, most)
        return _within(cells.number(_money(text.strip()), "."), text, most)
    except ValueError as error:
        raise UsageError(f"{name}: {error}.") from None


def weights(text: str) -> dict[str, float]:
    """`co=3,bt=1`, or `coho = 3 bull trout = 1`."""
    pairs = [word.partition("=") for word in names(re.sub(r"\s*[=:]\s*([^\s,;]*)", r"=\1,", text))]
    if not all(number for _, _, number in pairs) or len({name.lower() for name, _, _ in pairs}) < len(pairs):
        raise UsageError(f'The weights "{text}" should give each name once, as in NAME=3,OTHER=0.5.')
    return {name.lower(): amount(number, f"The weight of {name}") for name, _, number in pairs}


def only_sheet(path: Path, required: Collection[str], aliases: Mapping[str, str]) -> Sheet:
    """The file's one tab that has the `required` columns. Any other that has rows is named as left out."""
    sheets = read_sheets(path, required, aliases)
    fitting = [sheet for sheet in sheets if sheet.rows and set(required) <= set(sheet.columns)]
    if len(fitting) > 1:
        raise UsageError(
            f"{path.name} has more than one tab with the column {', '.join(required)}: "
            f"{', '.join(sheet.title for sheet in fitting)}. Put the rows in one, or hide the others."
        )
    sheet = min(fitting or sheets, key=lambda sheet: len(set(required) - set(sheet.columns)))
    if missing := [column for column in required if column not in sheet.columns]:
        raise no_column(sheet, ", ".join(missing))
    if others := [other.title for other in sheets if other is not sheet and (other.rows or other.columns)]:
        log.warning("%s is read. Tabs that are not: %s.", sheet.label, ", ".join(others))
    sheet.warn_of_remarks()
    return sheet


def no_column(sheet: Sheet, name: str) -> UsageError:
    found = ", ".join(sheet.columns) or "none"
    return UsageError(f"{sheet.label} has no column {name}. Its columns are: {found}.")


def use_columns(sheet: Sheet, ids: Collection[str], numbers: Collection[str]) -> None:
    """Say which columns will be read. Others are named as not used, and one that is there twice is refused."""
    used, sheet.number_columns = [*ids, *numbers], numbers
    if twice := sorted(column for column in set(used) if sheet.columns.count(column) > 1):
        raise UsageError(f"{sheet.label} has more than one column {', '.join(twice)}. Keep one of each.")
    if unread := [column for column in sheet.columns if column not in used]:
        log.warning("%s has columns that are not used: %s.", sheet.label, ", ".join(unread))


def has_numbers(sheet: Sheet, column: str) -> bool:
    """False for a column of words, such as `habitat_value` or `passability_notes`, which is only a remark."""
    texts = [text for row in sheet.rows if not is_blank(text := row.cells[column])]
    return not texts or any(re.fullmatch(r"[\d\s.,$%eE+-]*\d[\s$%]*", text[:40]) for text in texts)


def repair_cost(sheet: Sheet, row: Row) -> float | None:
    """NaN if the barrier cannot be repaired: its cost is blank, or OptiPass's count of projects is 0.

    None if the sheet gives no costs.
    """
    projects = cell(sheet, row, "nproj") if "nproj" in row.cells else 1
    if projects == 0:
        return math.nan
    if projects != 1 and not math.isnan(projects):
        sheet.fault(
            row.line, f"nproj is {projects:g}, but a barrier has one repair or none. Keep one project."
        )
    return cell(sheet, row, "cost", blank=math.nan) if "cost" in row.cells else None


def by_id(sheet: Sheet) -> Iterator[tuple[str, Row]]:
    lines: dict[str, int] = {}
    for row in sheet.rows:
        if not (barrier := plain_id(row.cells["id"])):
            sheet.fault(row.line, "the id is blank.")
        elif lines.setdefault(barrier, row.line) != row.line:
            sheet.fault(row.line, f'id "{barrier}" is on line {lines[barrier]} too.')
        else:
            yield barrier, row


def plain_id(text: str) -> str:
    """A column of whole numbers with a blank in it comes back from pandas as 1.0, 2.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def is_blank(text: str) -> bool:
    return text.lower() in _BLANK


def cell(sheet: Sheet, row: Row, column: str, *, most: float = _LARGEST, blank: float | None = None) -> float:
    """A number from 0 to `most`, or `blank` if that is given. Anything else is a fault of the sheet."""
    text = row.cells[column]
    if is_blank(text) and blank is not None:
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
