"""A table of crossings as text, CSV, GeoPackage or an Excel sheet. Text never becomes a formula."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from fishway.errors import UsageError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")
_WIDEST_COLUMN = 40


def as_text(frame: pd.DataFrame, decimals: int = 2) -> str:
    """For a terminal. Ids are not read as numbers, and control characters are not passed on."""

    def cell(value: object) -> str:
        if value is None:
            return ""
        return f"{value:,.{decimals}f}" if isinstance(value, float) else _printable(str(value))

    rows = [[cell(value) for value in row] for row in _rows(frame)]
    sides = ["right" if pd.api.types.is_numeric_dtype(kind) else "left" for kind in frame.dtypes]
    return tabulate(rows, list(frame.columns), disable_numparse=True, colalign=sides if rows else None)


def check_destination(path: Path, suffixes: Collection[str] = (".csv", ".gpkg", ".xlsx")) -> None:
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise UsageError(f"Cannot write {path}: name a file that ends in one of {', '.join(suffixes)}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write a file, which takes the place of `path` only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder) / f"draft{path.suffix.lower()}"
        yield draft
        draft.replace(path)


def write_table(frame: pd.DataFrame, path: Path, name: str) -> None:
    """The suffix picks the format. A GeoPackage needs the columns `longitude` and `latitude`."""
    check_destination(path)
    with replacing(path) as draft:
        {".csv": _write_csv, ".gpkg": _write_geopackage, ".xlsx": _write_workbook}[draft.suffix](
            frame, draft, name
        )


def _write_csv(frame: pd.DataFrame, path: Path, _name: str) -> None:
    # CSV has no types, so a leading apostrophe is the only way to keep a spreadsheet from running a cell.
    def guarded(value: object) -> object:
        is_risky = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
        return f"'{value}" if is_risky else value

    frame.map(guarded).to_csv(path, index=False)


def _write_geopackage(frame: pd.DataFrame, path: Path, name: str) -> None:
    import geopandas

    points = geopandas.points_from_xy(frame.longitude, frame.latitude, crs=4326).to_crs(3005)
    geopandas.GeoDataFrame(frame, geometry=points).to_file(path, layer=name, geometry_type="Point")


def _write_workbook(frame: pd.DataFrame, path: Path, name: str) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    sheet = book.active
    sheet.title = name
    for row, values in enumerate([tuple(frame.columns), *_rows(frame)], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, _printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                # The quote prefix keeps it text even after somebody edits the cell.
                cell.data_type, cell.quotePrefix = "s", cell.data_type != "s"
    for cells in sheet.columns:
        cells[0].font = Font(bold=True)
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(longest + 4, _WIDEST_COLUMN)
    sheet.auto_filter.ref = sheet.dimensions
    sheet.freeze_panes = "A2"
    book.save(path)


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)
