"""The one reader of users' CSV and xlsx files: it finds the header, and keeps each row's line number."""

import csv
import datetime
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from fishway.errors import UsageError
from fishway.sources import cells, limits

log = logging.getLogger(__name__)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30

# A line number with its cells, or with the reason why it could not be split into cells.
Record = tuple[int, list[str] | csv.Error]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


@dataclass
class Sheet:
    label: str
    title: str = ""  # the tab's name, in a workbook
    separator: str = ","
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)

    def fault(self, line: int, message: str) -> None:
        self.problems.append((line, message))

    @property
    def faults(self) -> list[str]:
        return [f"{self.label}, line {line}: {message}" for line, message in sorted(self.problems)]

    def number(self, text: str) -> float:
        return cells.number(text, self._decimal_mark(text))

    def integer(self, text: str) -> int:
        return int(text) if text.isdecimal() else cells.integer(text, self._decimal_mark(text))

    def boolean(self, text: str) -> bool:
        return cells.boolean(text)

    def date(self, text: str) -> datetime.date:
        return cells.date(text, self._date_order)

    def _decimal_mark(self, text: str) -> str | None:
        """Whether 1,234 is a thousand or so is settled by the sheet's other numbers, or its separator."""
        if self.separator == "," and "," not in text:
            return "."
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        # Excel separates with semicolons where the decimal mark is a comma, but people do so anywhere.
        is_usual = self.separator == "," or (self.separator != ";" and "," not in text)
        return "." if is_usual and not self._decimal_marks else None

    @cached_property
    def _texts(self) -> set[str]:
        return {text for row in self.rows for text in row.cells.values()}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return cells.decimal_marks(self._texts)

    @cached_property
    def _date_order(self) -> str | None:
        orders = cells.date_orders(self._texts)
        return orders.pop() if len(orders) == 1 else None


def column_name(heading: str) -> str:
    """`Blue Line Key` and `blueLineKey` are `blue_line_key`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", heading).lower()).strip("_")


def refuse(faults: list[str], consequence: str) -> None:
    """Raise one error that lists every fault, if there are any."""
    if faults:
        cure = "Correct it or remove the row." if len(faults) == 1 else "Correct or remove these rows."
        raise UsageError("\n".join([*faults, f"{cure} {consequence}"]))


def read_sheet(path: Path, required: Collection[str], aliases: Mapping[str, str] | None = None) -> Sheet:
    """The file's first sheet that has the `required` columns. `aliases` maps other headings to them."""
    sheets = read_sheets(path, required, aliases)
    sheet = min(sheets, key=lambda sheet: len(set(required) - set(sheet.columns)))
    if missing := [column for column in required if column not in sheet.columns]:
        found = ", ".join(sheet.columns) or "none"
        raise UsageError(f"{sheet.label} has no column {', '.join(missing)}. Its columns are: {found}.")
    return sheet


def read_sheets(path: Path, known: Collection[str], aliases: Mapping[str, str] | None = None) -> list[Sheet]:
    """Every sheet of a file. The header is the early row that names the most `known` columns."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    limits.SHEET_BYTES.check(path.stat().st_size, path.name)
    names = {name: name for name in known} | dict(aliases or {})
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_sheets(path, names)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise UsageError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.')
    if "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        log.warning(
            '%s, line %d: letters that are not UTF-8 were replaced. Save it as "CSV UTF-8" to keep them.',
            path.name,
            line,
        )
    separator = max(
        _SEPARATORS, key=lambda mark: _header(list(islice(_csv_records(text, mark), _TITLE_ROWS)), names)[0]
    )
    return [_filled(Sheet(path.name, separator=separator), _csv_records(text, separator), names)]


def _csv_records(text: str, separator: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            values = [value.strip() for value in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield line, error
        else:
            if any(values):
                yield line, values


def _workbook_sheets(path: Path, names: Mapping[str, str]) -> list[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            limits.SHEET_UNZIPPED_BYTES.check(sum(part.file_size for part in archive.infolist()), path.name)
        # openpyxl warns of styles and data validation that it drops, which only matters when saving.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            tabs = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            sheets = []
            for tab in tabs:
                tab.reset_dimensions()  # some programs write a range smaller than the data
                texts = ([_cell_text(value) for value in row] for row in tab.iter_rows(values_only=True))
                records = ((line, values) for line, values in enumerate(texts, 1) if any(values))
                label = f"{path.name} [{tab.title}]" if len(tabs) > 1 else path.name
                sheets.append(_filled(Sheet(label, tab.title), records, names))
            return sheets
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise UsageError(f"{path.name} cannot be read as an xlsx workbook: {error}") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # An exponent or exactly three decimals would be taken for what a person typed ambiguously.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    return "" if value is None else str(value).strip()


def _header(records: list[Record], names: Mapping[str, str]) -> tuple[tuple[int, int], int]:
    """The best header among the records: its score and its index."""
    scores = [
        (len(names.keys() & map(column_name, values)), sum(map(bool, values)))
        if isinstance(values, list)
        else (0, 0)
        for _, values in records
    ]
    index = max(range(len(scores)), key=lambda row: scores[row][0], default=0)
    return scores[index] if scores else (0, 0), index


def _filled(sheet: Sheet, source: Iterable[Record], names: Mapping[str, str]) -> Sheet:
    records = iter(source)
    first = list(islice(records, _TITLE_ROWS))
    index = _header(first, names)[1]
    header_line, headings = first[index] if first else (1, [])
    if not isinstance(headings, list):
        return sheet
    typed = [column_name(heading) for heading in headings]
    header = [name if names.get(name) in typed else names.get(name, name) for name in typed]
    sheet.columns = [name for name in header if name]
    limits.SHEET_COLUMNS.check(len(sheet.columns), sheet.label)
    for name in {name for name in sheet.columns if name in names and sheet.columns.count(name) > 1}:
        sheet.fault(header_line, f"there are two columns named {name}.")
    for count, (line, values) in enumerate(chain(first[index + 1 :], records), 1):
        limits.SHEET_ROWS.check(count, sheet.label)
        if not isinstance(values, list):
            sheet.fault(line, f"a quotation mark is unclosed or out of place ({values}).")
        elif any(values[len(header) :]) or (not sheet.title and len(values) >= 2 * len(header) - 1 > 4):
            sheet.fault(
                line,
                f"{len(values)} cells under {len(header)} headings. "
                "Is a line break lost, or a separator unquoted?",
            )
        elif values != headings and not values[0].startswith("# "):
            values += [""] * (len(header) - len(values))
            sheet.rows.append(
                Row(line, {name: text for name, text in zip(header, values, strict=False) if name})
            )
    return sheet
