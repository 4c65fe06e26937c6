"""A table of crossings as CSV, a workbook, a GeoPackage, GPX or KML. Users' text stays text in each."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from fishway.files.drafts import replacing
from fishway.files.presentation import Colours, Column, Layer
from fishway.files.terminal import as_text

__all__ = ["SUFFIXES", "Colours", "Column", "Layer", "columns_as_text", "layer_names", "write_table"]

log = logging.getLogger(__name__)

SUFFIXES = (".csv", ".xlsx", ".gpkg", ".gpx", ".kml")


def columns_as_text(frame: pd.DataFrame, headings: dict[str, str]) -> str:
    """Some of the columns as a table for the terminal. `headings` maps their names to shorter ones."""
    return as_text(list(headings.values()), Layer("", frame).rows(list(headings)))


def layer_names(name: str, layers: Iterable[str] = ()) -> list[str]:
    """Every tab or layer that `write_table` may write for `name` and `layers`, for `check_replaceable`."""
    return [name, *layers, _assumptions_tab(name)]


def write_table(
    frame: pd.DataFrame,
    path: Path,
    name: str,
    *,
    columns: Mapping[str, Column] | None = None,
    assumptions: Sequence[tuple[str, object]] = (),
    layers: Sequence[Layer] = (),
    epsg: int = 4326,
    label: str | None = None,
    colours: Colours | None = None,
    described: Sequence[str] | None = None,
) -> None:
    """Write a table whole, in the format that the path's suffix names.

    Args:
        frame: The rows. GeoPackage, GPX and KML need the columns `longitude` and `latitude`, in degrees.
        name: Of the tab or the layer. Others that the file already has are kept.
        columns: Headings, number formats and totals. CSV and GeoPackage keep the columns' names.
        assumptions: What and how, for a workbook's tab of assumptions.
        layers: More tabs or layers. Those with lines are written only to a GeoPackage.
        epsg: A GeoPackage's projection, which the lines of `layers` must be in.
        label: The column that names a point on a map or a GPS. The default for a GPS is the first.
        colours: For the points, in a GeoPackage or KML.
        described: The columns in a waypoint's note. The default is those of `columns`.
    """
    main = Layer(name, frame, columns or {}, label, colours)
    suffix = path.suffix.lower()
    written = [main, *layers]
    if suffix == ".xlsx":
        written = [layer for layer in written if not layer.has_lines]
        if assumptions:
            written.append(
                Layer(_assumptions_tab(name), pd.DataFrame(assumptions, columns=["what", "assumed"]))
            )
    if described is None:
        described = [column for column in main.columns if column in frame]
    with replacing(path, [layer.name for layer in written]) as draft:
        if suffix == ".xlsx":
            from fishway.files.excel_writer import write_workbook

            write_workbook(draft, written)
        elif suffix == ".gpkg":
            from fishway.files.geopackage_writer import write_geopackage

            write_geopackage(draft, written, epsg)
        elif suffix == ".csv":
            _write_csv(frame, draft)
        else:
            from fishway.files.gps_writer import write_gpx, write_kml

            {".gpx": write_gpx, ".kml": write_kml}[suffix](draft, main, described)
    log.info("Wrote %s", path)


def _assumptions_tab(name: str) -> str:
    return f"{name} assumptions"


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    # CSV has no types, so a leading apostrophe is the only way to keep a spreadsheet from running a cell.
    def guarded(value: object) -> object:
        is_risky = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
        return f"'{value}" if is_risky else value

    texts = frame.select_dtypes(exclude="number")
    frame.assign(**texts.map(guarded)).to_csv(path, index=False, encoding="utf-8")
