"""A table of crossings as CSV, GeoPackage or an Excel sheet. Text never becomes a formula."""

import logging
import re
from io import BytesIO
from pathlib import Path

import pandas as pd

from fishway.files.authorship import open_workbook
from fishway.files.drafts import replacing
from fishway.files.terminal import as_text, printable

log = logging.getLogger(__name__)

_WIDEST_COLUMN = 40


def columns_as_text(frame: pd.DataFrame, headings: dict[str, str]) -> str:
    """Some of the columns, under shorter headings."""
    return as_text(list(headings.values()), _rows(frame[list(headings)]))


def write_table(frame: pd.DataFrame, path: Path, name: str) -> None:
    """The suffix picks the format. A GeoPackage needs the columns `longitude` and `latitude`."""
    with replacing(path, name) as draft:
        {".csv": _write_csv, ".gpkg": _write_geopackage, ".xlsx": _write_workbook}[draft.suffix](
            frame, draft, name
        )
    log.info("Wrote %s", path)


def _write_csv(frame: pd.DataFrame, path: Path, _name: str) -> None:
    # CSV has no types, so a leading apostrophe is the only way to keep a spreadsheet from running a cell.
    def guarded(value: object) -> object:
        is_risky = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
        return f"'{value}" if is_risky else value

    frame.map(guarded).to_csv(path, index=False, encoding="utf-8")


def _write_geopackage(frame: pd.DataFrame, path: Path, name: str) -> None:
    import geopandas

    points = geopandas.points_from_xy(frame.longitude, frame.latitude, crs=4326).to_crs(3005)
    geopandas.GeoDataFrame(frame, geometry=points).to_file(path, layer=name, geometry_type="Point")


def _write_workbook(frame: pd.DataFrame, path: Path, name: str) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = open_workbook(path) if path.exists() else Workbook()
    replaced = [tab for tab in book.worksheets if tab.title.lower() == name or not path.exists()]
    place = book.index(replaced[0]) if replaced else None
    for tab in replaced:
        book.remove(tab)
    sheet = book.create_sheet(name, place)
    for row, values in enumerate([tuple(frame.columns), *_rows(frame)], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                # The quote prefix keeps it text even after somebody edits the cell.
                cell.data_type, cell.quotePrefix = "s", cell.data_type != "s"
    for cells in sheet.columns:
        cells[0].font = Font(bold=True)
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(longest + 4, _WIDEST_COLUMN)
    sheet.auto_filter.ref = sheet.dimensions
    sheet.freeze_panes = "A2"
    # Through memory, because a zip that a full disk cuts short prints a traceback as it is collected.
    content = BytesIO()
    book.save(content)
    path.write_bytes(content.getvalue())


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
