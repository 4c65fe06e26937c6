"""The cells of an Excel 97 workbook (.xls) as text."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xlrd

from fishway.files.workbook import cell_text


@dataclass
class OldTab:
    """As `workbook.Tab`. This format always saves a formula's value."""

    title: str
    is_hidden: bool
    _source: Any
    unsaved_formulas: dict[int, list[int]] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something: its number, and its cells as far as the last filled one."""
        for index, cells in enumerate(self._source.get_rows()):
            texts = [self._text(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            if not texts:
                continue
            if index in self._source.rowinfo_map and self._source.rowinfo_map[index].hidden:
                self.hidden_rows.append(index + 1)
            yield index + 1, texts

    def _text(self, cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return cell_text(xlrd.xldate_as_datetime(cell.value, self._source.book.datemode))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return cell_text(cell.value)


def open_old_tabs(path: Path) -> list[OldTab]:
    """The tabs of the workbook at `path`. Raises ValueError if it is not one."""
    try:
        book = xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        raise ValueError(str(error)) from None
    return [OldTab(tab.name, bool(tab.visibility), tab) for tab in book.sheets()]
