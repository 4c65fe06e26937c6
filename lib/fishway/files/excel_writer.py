"""Tables as tabs of a workbook that can be read and printed as it is. Text never becomes a formula."""

import datetime
import math
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from fishway.files.authorship import open_workbook
from fishway.files.presentation import Layer, shown
from fishway.files.terminal import printable

_WIDEST_COLUMN = 60  # characters; longer text wraps
_WIDEST_PAGE = 260
_HEADING_LINES, _MOST_LINES = 3, 5
_LINE_POINTS = 15
_BOLD = Font(name="Calibri", size=11, bold=True)
_TEXT = Alignment(horizontal="left", vertical="top", indent=1)
_LONG_TEXT = Alignment(horizontal="left", vertical="top", indent=1, wrap_text=True)
_NUMBER = Alignment(horizontal="right", vertical="top")
_OVER_NUMBERS = Alignment(horizontal="right", vertical="top", wrap_text=True)
_HEADING_FILL = PatternFill("solid", fgColor="DDE7EE")


def write_workbook(path: Path, layers: Sequence[Layer]) -> None:
    """Write each layer as a tab. The other tabs of a workbook that is already at `path` are kept."""
    if path.exists():
        book = open_workbook(path)
    else:
        book = Workbook()
        book.remove(book.active)
    for layer in layers:
        _fill(_empty_tab(book, layer.name), layer)
    # Through memory, because a zip that a full disk cuts short prints a traceback as it is collected.
    content = BytesIO()
    book.save(content)
    path.write_bytes(content.getvalue())


def _empty_tab(book: Any, name: str) -> Any:
    for place, title in enumerate(book.sheetnames):
        if title.lower() == name.lower():
            book.remove(book[title])
            return book.create_sheet(name, place)
    return book.create_sheet(name)


def _fill(tab: Any, layer: Layer) -> None:
    rows = layer.rows()
    for place, name in enumerate(layer.frame.columns, 1):
        _fill_column(tab, place, layer, name, [row[place - 1] for row in rows])
    tab.row_dimensions[1].height = _HEADING_LINES * _LINE_POINTS
    tab.auto_filter.ref = f"A1:{get_column_letter(max(1, len(layer.frame.columns)))}{len(rows) + 1}"
    tab.freeze_panes = "A2"
    if rows:
        _add_totals(tab, layer)
    _set_up_printing(tab)


def _set_up_printing(tab: Any) -> None:
    """As many of the first columns as can be read across one page."""
    widths = accumulate(column.width for column in tab.column_dimensions.values())
    fitting = max(1, sum(width <= _WIDEST_PAGE for width in widths))
    if fitting < tab.max_column:
        tab.print_area = f"A1:{get_column_letter(fitting)}{tab.max_row}"
    tab.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    tab.page_setup.orientation, tab.page_setup.fitToHeight = "landscape", 0
    tab.print_title_rows = "1:1"
    tab.oddHeader.left.text = "&A"  # the tab's name


def _fill_column(tab: Any, place: int, layer: Layer, name: str, values: list[object]) -> None:
    column = layer.column(name)
    heading = _put(tab, 1, place, column.heading)
    heading.font, heading.fill = _BOLD, _HEADING_FILL
    is_numeric = any(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    heading.alignment = _OVER_NUMBERS if is_numeric else _LONG_TEXT
    longest = 0
    for row, value in enumerate(values, 2):
        if value is None:
            continue
        cell = _put(tab, row, place, value, column.number_format)
        length = len(shown(value, column.number_format))
        cell.alignment = _NUMBER if is_numeric else _TEXT
        if length > _WIDEST_COLUMN:
            cell.alignment = _LONG_TEXT
            # Not every program fits a row to its text on opening.
            height = min(math.ceil(length / _WIDEST_COLUMN), _MOST_LINES) * _LINE_POINTS
            tab.row_dimensions[row].height = max(tab.row_dimensions[row].height or 0, height)
        longest = max(longest, length)
    if column.total:
        longest = max(longest, len(shown(float(layer.frame[name].sum()), column.number_format)))
    for_heading = max(len(column.heading) // 2, *map(len, column.heading.split()), 0)
    tab.column_dimensions[get_column_letter(place)].width = min(max(longest, for_heading), _WIDEST_COLUMN) + 4


def _add_totals(tab: Any, layer: Layer) -> None:
    """As values, which every viewer shows, and after an empty row, so that sorting leaves them be."""
    columns = {name: layer.column(name) for name in layer.frame.columns}
    if not any(column.total for column in columns.values()):
        return
    row = len(layer.frame) + 3
    for place, (name, column) in enumerate(columns.items(), 1):
        value = float(layer.frame[name].sum()) if column.total else "Total" if place == 1 else None
        cell = _put(tab, row, place, value, column.number_format)
        cell.font, cell.border = _BOLD, Border(top=Side("thin"))


def _put(tab: Any, row: int, place: int, value: object, number_format: str | None = None) -> Any:
    if isinstance(value, bool) or (isinstance(value, float) and math.isinf(value)):
        value = shown(value, None)
    if isinstance(value, str):
        cell = tab.cell(row, place, printable(value))
        # The quote prefix keeps it text even after somebody edits the cell.
        cell.data_type, cell.quotePrefix = "s", cell.data_type != "s"
        return cell
    cell = tab.cell(row, place, value)
    if isinstance(value, datetime.date):
        cell.number_format = "yyyy-mm-dd"
    elif number_format:
        cell.number_format = number_format
    return cell
