"""The cells of an xlsx workbook as text, without the empty space between them."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import openpyxl

# openpyxl's public readers fill every gap with empty cells, and show a formula or its value but not both.
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from fishway.files import limits


@dataclass
class Tab:
    title: str
    is_hidden: bool
    _source: Any
    _was_never_calculated: bool
    # These two fill as the rows are read.
    unsaved_formulas: dict[int, list[int]] = field(default_factory=dict)  # row: its columns, from 1
    hidden_rows: list[int] = field(default_factory=list)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something: its number, and its cells as far as the last filled one."""
        book = self._source.parent
        with self._source._get_source() as xml:
            parser = _Parser(
                xml,
                self._source._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
            )
            for line, found in parser.parse():
                is_hidden = parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true")
                if unsaved := [cell["column"] for cell in found if self._is_unsaved(cell)]:
                    self.unsaved_formulas[line] = unsaved
                saved = (cell for cell in found if cell["column"] not in unsaved)
                texts = {cell["column"]: text for cell in saved if (text := cell_text(cell["value"]))}
                if not texts:
                    continue
                if is_hidden:
                    self.hidden_rows.append(line)
                values = [""] * max(texts)
                for column, text in texts.items():
                    values[column - 1] = text
                yield line, values

    def _is_unsaved(self, cell: dict[str, Any]) -> bool:
        # Some libraries save 0 for every formula, and ask Excel to work them out on opening.
        is_placeholder = self._was_never_calculated and cell["value"] == 0
        return cell["is_formula"] and (is_placeholder or not cell["has_value"])


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        cell["is_formula"] = element.find(FORMULA_TAG) is not None
        cell["has_value"] = cell["value"] is not None or is_empty_text
        return cell


def open_tabs(file: IO[bytes], path: Path) -> list[Tab]:
    """The tabs of the workbook at `path`, which can be read for as long as its `file` is open."""
    with zipfile.ZipFile(file) as archive:
        limits.SHEET_UNZIPPED_BYTES.check(sum(part.file_size for part in archive.infolist()), path.name)
        was_never_calculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    return [
        Tab(tab.title, tab.sheet_state != "visible", tab, was_never_calculated) for tab in book.worksheets
    ]


def cell_text(value: object) -> str:
    """A cell's value as a person would type it without ambiguity."""
    if isinstance(value, float):
        # An exponent or exactly three decimals would be taken for what a person typed ambiguously.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
