"""The one reader of users' CSV files and workbooks: it finds the header, and keeps each row's line number."""

import csv
import io
import logging
import re
import sys
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fishway import text_files
from fishway.errors import UsageError
from fishway.files import limits
from fishway.files.sheet import Cells, Row, Sheet

__all__ = ["WORKBOOK_SUFFIXES", "Row", "Sheet", "column_name", "read_sheet", "read_sheets", "refuse"]

log = logging.getLogger(__name__)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
SEPARATORS = ",;\t|"
R_BLANK = "NA"
_TITLE_ROWS = 30
_FAULTS_LISTED = 200
_WIDEST_ROW = 16_384  # Excel saves a row's empty cells too, as far as its last column

# A line number with its cells, or with the reason why it could not be split into cells.
_Line = tuple[int, list[str] | str]


@dataclass
class _Tally:
    """What a file has used of the limits, over all its tabs."""

    label: str
    rows: int = 0
    cells: int = 0

    def add(self, cells: int) -> None:
        self.rows += 1
        self.cells += cells
        limits.SHEET_ROWS.check(self.rows, self.label)
        limits.SHEET_CELLS.check(self.cells, self.label)


def column_name(heading: str) -> str:
    """`Blue Line Key` and `blueLineKey` are `blue_line_key`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", heading).lower()).strip("_")


def refuse(faults: list[str], consequence: str) -> None:
    """Raise one error that lists the faults, if there are any."""
    if faults:
        cure = "Correct it or remove the row." if len(faults) == 1 else "Correct or remove these rows."
        more = [f"... and {len(faults) - _FAULTS_LISTED:,} more."] if len(faults) > _FAULTS_LISTED else []
        raise UsageError("\n".join([*faults[:_FAULTS_LISTED], *more, f"{cure} {consequence}"]))


def read_sheet(path: Path, required: Collection[str], aliases: Mapping[str, str] | None = None) -> Sheet:
    """The file's first sheet that has the `required` columns. `aliases` maps other headings to them."""
    sheets = read_sheets(path, required, aliases)
    sheet = min(sheets, key=lambda sheet: len(set(required) - set(sheet.columns)))
    if missing := [column for column in required if column not in sheet.columns]:
        found = ", ".join(sheet.columns) or "none"
        raise UsageError(f"{sheet.label} has no column {', '.join(missing)}. Its columns are: {found}.")
    if others := [other.label for other in sheets if other is not sheet and other.rows]:
        log.warning("Only %s is read, and not %s.", sheet.label, ", ".join(others))
    sheet.warn_of_remarks()
    return sheet


def read_sheets(
    path: Path,
    known: Collection[str],
    aliases: Mapping[str, str] | None = None,
    computed: Collection[str] = (),
) -> list[Sheet]:
    """Every visible sheet of a CSV file or a workbook.

    Args:
        known: Column names. The header is the early row that has the most of them.
        aliases: Other headings, each with the column that it stands for.
        computed: Columns that the caller can work out, so that a formula with no saved value is a blank there.
    """
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    limits.SHEET_BYTES.check(path.stat().st_size, path.name)
    names = {name: name for name in known} | dict(aliases or {})
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_sheets(path, names, computed)
    text = text_files.decode(path.read_bytes(), path.name)
    if "\0" in text:
        raise UsageError(f"{path.name} is not a text file. Save it as CSV or as xlsx.")
    limits.SHEET_LINES.check(max(text.count("\n"), text.count("\r")), path.name)
    separator = max(
        SEPARATORS, key=lambda mark: _header(list(islice(_csv_lines(text, mark), _TITLE_ROWS)), names)[0]
    )
    sheet = Sheet(path.name, separator=separator)
    return [_filled(sheet, _csv_lines(text, separator), names, _Tally(path.name))]


def _csv_lines(text: str, separator: str) -> Iterator[_Line]:
    source = io.StringIO(text, newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            values = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                limit = f"{csv.field_size_limit():,} characters"
                yield line, f"a cell is past the limit of {limit}. Is a quotation mark unclosed?"
            else:
                yield line, f"a quotation mark is unclosed or out of place ({error})."
            continue
        if len(values) > _WIDEST_ROW:
            yield line, f"{len(values):,} cells are past the limit of {limits.SHEET_COLUMNS.most} columns."
        elif any(values := [value.strip() for value in values]):
            yield line, values


def _workbook_sheets(path: Path, names: Mapping[str, str], computed: Collection[str]) -> list[Sheet]:
    from fishway.files.workbook import open_tabs

    sheets, tally = [], _Tally(path.name)
    try:
        # openpyxl warns of styles and data validation that it drops, which only matters when saving.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if zipfile.is_zipfile(path):
                tabs: Sequence[Any] = open_tabs(file, path)
            else:
                from fishway.files.old_workbook import open_old_tabs

                tabs = open_old_tabs(path)
            for tab in tabs:
                label = f"{path.name} [{tab.title}]" if len(tabs) > 1 else path.name
                if tab.is_hidden:
                    log.warning("%s is a hidden tab, so it is left out.", label)
                    continue
                sheet = _filled(Sheet(label, tab.title), tab.rows(), names, tally)
                _note_formulas(sheet, tab.unsaved_formulas, computed)
                for line in tab.hidden_rows:
                    sheet.remark(line, "hidden or filtered in the workbook, and read all the same")
                sheets.append(sheet)
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        ValueError,
        SyntaxError,
        TypeError,
        OSError,
    ) as error:
        raise UsageError(f"{path.name} cannot be read as a workbook: {error}") from None
    if not sheets:
        raise UsageError(f"{path.name} has no visible tab.")
    return sheets


def _note_formulas(sheet: Sheet, unsaved: Mapping[int, list[int]], computed: Collection[str]) -> None:
    from openpyxl.utils import get_column_letter

    excused = {place for place, heading in enumerate(sheet.headings) if column_name(heading) in computed}
    excused |= {place for column, place in sheet.places.items() if column in computed}
    faulty = set()
    for line, columns in unsaved.items():
        cells = [f"{get_column_letter(column)}{line}" for column in columns if column - 1 not in excused]
        if not cells:
            continue
        what = (
            f"cell {cells[0]} is a formula" if len(cells) == 1 else f"cells {', '.join(cells)} are formulas"
        )
        sheet.fault(
            line, f"{what} with no saved value: open the workbook in a spreadsheet program and save it."
        )
        faulty.add(line)
    sheet.rows = [row for row in sheet.rows if row.line not in faulty]


def _header(lines: list[_Line], names: Mapping[str, str]) -> tuple[tuple[int, int], int]:
    """The best header among the lines: its score and its index."""
    scores = [
        (len(names.keys() & map(column_name, filter(None, values))), sum(map(bool, values)))
        if isinstance(values, list)
        else (0, 0)
        for _, values in lines
    ]
    index = max(range(len(scores)), key=lambda row: scores[row][0], default=0)
    return scores[index] if scores else (0, 0), index


def named_columns(headings: list[str], names: Mapping[str, str]) -> list[str]:
    """Each heading as a column's name. An alias gives way to a heading that has the name itself."""
    typed = [column_name(heading) for heading in headings]
    present = set(typed)
    return [name if names.get(name) in present else names.get(name, name) for name in typed]


def _filled(sheet: Sheet, source: Iterable[_Line], names: Mapping[str, str], tally: _Tally) -> Sheet:
    lines = iter(source)
    first = list(islice(lines, _TITLE_ROWS))
    index = _header(first, names)[1]
    header_line, headings = first[index] if first else (1, [])
    if isinstance(headings, str):
        raise UsageError(f"{sheet.label}, line {header_line}: {headings}")
    header = named_columns(headings, names)
    sheet.headings = headings
    sheet.name_columns(header)
    limits.SHEET_COLUMNS.check(len(sheet.columns), sheet.label)
    for name in {name for name in sheet.columns if name in names and sheet.columns.count(name) > 1}:
        sheet.fault(header_line, f"there are two columns named {name}.")
    for line, values in first[:index]:
        if isinstance(values, str) or not _is_titles(values):
            sheet.remark(line, "left out, being above the header")
    for line, values in chain(first[index + 1 :], lines):
        if isinstance(values, str):
            tally.add(0)
            sheet.fault(line, values)
        elif values != headings:
            if len(values) > len(header):
                values = _with_r_points_whole(values)
            tally.add(len(values))
            _add_row(sheet, line, values, len(header))
    return sheet


def _is_titles(values: list[str]) -> bool:
    """One title, or several that each span columns and hold no figure."""
    filled = list(filter(None, values))
    is_spanning = 3 * len(filled) <= len(values) and not any(re.search(r"\d", text) for text in filled)
    return len(filled) <= 1 or is_spanning


def _add_row(sheet: Sheet, line: int, values: list[str], width: int) -> None:
    if values[0].startswith("# "):
        sheet.remark(line, "left out as a comment")
    elif any(values[width:]) or (not sheet.title and len(values) >= 2 * width - 1 > 4):
        cause = "A value has no heading." if sheet.title else "Is a line break lost, or a separator unquoted?"
        sheet.fault(line, f"{len(values)} cells under {width} headings. {cause}")
    else:
        # Most cells repeat, and interning keeps one copy of each.
        cells = Cells(sheet.places, ["" if text == R_BLANK else sys.intern(_plain(text)) for text in values])
        if any(cells.filled()):
            sheet.rows.append(Row(line, cells))
        else:
            sheet.remark(line, "left out, having only blanks or NA under the headings")


def _plain(text: str) -> str:
    """Text that looks the same is the same, though it was pasted from a web page or typed on a Mac."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _with_r_points_whole(values: list[str]) -> list[str]:
    """R writes a point as `c(x, y)` without quotation marks, so its commas split it."""
    whole: list[str] = []
    for value in values:
        last = whole[-1] if whole else ""
        if last.startswith("c(") and not last.endswith(")") and last.count(",") < 3:
            whole[-1] = f"{last}, {value}"
        else:
            whole.append(value)
    return whole
