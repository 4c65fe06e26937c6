"""A user's list of barriers, in a spreadsheet or a layer of points."""

import json
import logging
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyproj
import shapely

from fishway.errors import UsageError, did_you_mean
from fishway.files import cells
from fishway.files.sheet import Cells, Row, Sheet, places_of
from fishway.files.spreadsheet import column_name, named_columns, read_sheets, refuse
from fishway.frame import Frame
from fishway.sources.read import coordinates
from fishway.sources.read.file_layers import Layer
from fishway.sources.read.projection import reprojected
from fishway.sources.read.unpacking import SHEET_SUFFIXES
from fishway.sources.rivers.layer_choice import barrier_layer, gis_layers
from fishway.sources.rivers.line_columns import as_text, with_text_decoded
from fishway.table import Column, Table, objects

log = logging.getLogger(__name__)

_ALIASES = {
    **dict.fromkeys(("lon", "long", "lng", "lon_dd", "long_dd"), "longitude"),
    **dict.fromkeys(("lat", "lat_dd"), "latitude"),
    **dict.fromkeys(("geometry", "wkt"), coordinates.GEOMETRY),
    **dict.fromkeys(("type", "barrier_type", "feature_type", "site_type", "structure_type"), "kind"),
    **dict.fromkeys(("barrier_name", "dam_name", "dam_name_en", "site_name"), "name"),
    **dict.fromkeys(
        ("pass", "permeability", "passability_status", "barrier_status", "bar_status"), "passability"
    ),
    "point_x": "x",
    "point_y": "y",
    "zone": "utm_zone",
    "easting": "utm_easting",
    "northing": "utm_northing",
    "barrier_id": "id",
}
_KNOWN = ("id", "name", "kind", "passability", "cost", *coordinates.NUMBER_COLUMNS, coordinates.GEOMETRY)
# A word that says some fish pass gives no share, so the barrier counts in full until it is given one.
_PASSABILITY_WORDS = {
    **dict.fromkeys(("barrier", "impassable", "total", "complete", "full"), 0.0),
    **dict.fromkeys(("passable", "not a barrier", "remediated", "removed"), 1.0),
}
_VAGUE_WORDS = ("partial", "potential", "temporal", "unknown", "unassessed", "unconfirmed")


def read_barriers(
    path: Path, workspace: Path, frame: Frame, lines_crs: str, passability: str | None
) -> Table:
    """The list's rows, or one UsageError with all that is wrong in them.

    Args:
        lines_crs: The projection of the user's lines, which X and Y are in unless they are degrees.
        passability: The column that holds it, if that has no usual name.

    Returns:
        barrier_id, name, kind, passability (0 to 1), cost, attributes (JSON), longitude and latitude. The last
        two are NaN for a row with no place, and infinite for one that is far from the network.
    """
    if path.suffix.lower() in SHEET_SUFFIXES:
        sheet = _sheet(path)
        longitude, latitude = _sheet_places(sheet, frame, lines_crs)
    else:
        sheet, longitude, latitude = _layer_as_sheet(barrier_layer(gis_layers(path, workspace), path))
    share_column = (
        _ALIASES.get(column_name(passability), column_name(passability)) if passability else "passability"
    )
    if passability and column_name(passability) in sheet.columns:
        share_column = column_name(passability)
    if passability and share_column not in sheet.columns:
        raise UsageError(
            f"{sheet.label} has no column {passability}.{did_you_mean(passability, sheet.columns)}"
        )
    _check_for_other_headings(sheet, share_column)
    barriers = Table(
        barrier_id=_ids(sheet),
        name=objects(_given(row, "name") or None for row in sheet.rows),
        kind=objects(_given(row, "kind").lower() or None for row in sheet.rows),
        passability=np.array([_passability(sheet, row, share_column) for row in sheet.rows], dtype=float),
        cost=np.array([_cost(sheet, row) for row in sheet.rows], dtype=float),
        attributes=objects(json.dumps(dict(row.cells.filled())) for row in sheet.rows),
        longitude=longitude,
        latitude=latitude,
    )
    refuse(sheet.faults, "")
    sheet.warn_of_remarks()
    return barriers


def _sheet(path: Path) -> Sheet:
    sheets = read_sheets(path, _KNOWN, _ALIASES)
    placed = [sheet for sheet in sheets if coordinates.has_coordinates(sheet.columns)]
    if not placed:
        found = ", ".join(sheets[0].columns) if sheets else "none"
        raise UsageError(f"{path.name} has no longitude and latitude, nor x and y. Its columns are: {found}.")
    if len(filled := [sheet.label for sheet in placed if sheet.rows]) > 1:
        raise UsageError(f"The barriers could be {' or '.join(filled)}. Put them all on one tab.")
    chosen = max(placed, key=lambda sheet: len(sheet.rows))
    if others := [sheet.title for sheet in sheets if sheet is not chosen and sheet.rows]:
        log.warning(
            "%s is read. Tabs that are not, having no coordinates: %s.", chosen.label, ", ".join(others)
        )
    return chosen


def _check_for_other_headings(sheet: Sheet, share_column: str) -> None:
    """Shares under a heading that is not read would leave every barrier impassable, and costs every one unpriced."""
    if share_column not in sheet.columns:
        if shares := _columns_of_numbers(sheet, r"passab|permeab"):
            raise UsageError(
                f"{sheet.label} has no column passability, but has {shares}. Name the one with the share of fish "
                "that pass, as PASSABILITY=COLUMN (--passability), or remove it."
            )
        if shares := _columns_of_numbers(sheet, r"^pass_|_pass$"):
            log.warning(
                "%s: not used: %s. PASSABILITY=COLUMN names the share that pass.", sheet.label, shares
            )
    if "cost" not in sheet.columns and (costs := _columns_of_numbers(sheet, r"(^|_)(costs?|price)(_|$)")):
        log.warning("%s: not used: %s. Call the cost of a repair `cost`.", sheet.label, costs)


def _columns_of_numbers(sheet: Sheet, name_pattern: str) -> str:
    """Their names, joined by commas."""
    named = [column for column in sheet.columns if re.search(name_pattern, column)]
    return ", ".join(
        column for column in named if any(re.match(r"\W*\d", _given(row, column)) for row in sheet.rows)
    )


def _sheet_places(sheet: Sheet, frame: Frame, lines_crs: str) -> tuple[Column, Column]:
    places = np.full((len(sheet.rows), 2), np.nan)
    systems = np.full(len(sheet.rows), "EPSG:4326", dtype=object)
    for at, row in enumerate(sheet.rows):
        try:
            if xy := _in_lines_projection(sheet, row, frame):
                places[at], systems[at] = xy, lines_crs
            elif point := coordinates.read_point(sheet, row, frame):
                places[at], systems[at] = (point.x, point.y), f"EPSG:{point.srid}"
        except coordinates.ElsewhereError:
            places[at] = np.inf
        except ValueError as error:
            sheet.fault(row.line, f"{error}.")
    for system in set(systems.tolist()):
        rows = (systems == system) & np.isfinite(places[:, 0])
        to_degrees = pyproj.Transformer.from_crs(system, 4326, always_xy=True)
        places[rows] = np.column_stack(to_degrees.transform(*places[rows].T.tolist()))
    return places[:, 0], places[:, 1]


def _in_lines_projection(sheet: Sheet, row: Row, frame: Frame) -> tuple[float, float] | None:
    """Coordinates in metres that name no zone are taken to be of a piece with the lines."""
    if _given(row, "utm_zone") or _given(row, "longitude"):
        return None
    for columns in (coordinates.X_Y, coordinates.UTM[1:]):
        with suppress(ValueError):
            x, y = (sheet.number(_given(row, column)) for column in columns)
            if not coordinates.looks_like_degrees(x, y, frame):
                return x, y
    return None


def _layer_as_sheet(layer: Layer) -> tuple[Sheet, Column, Column]:
    assert layer.geometry
    fields = [field for field in layer.fields if field != layer.geometry]
    sheet = Sheet(layer.label, columns=named_columns(fields, _ALIASES))
    columns, shapes = places_of(sheet.columns), []
    for batch in layer.batches(layer.fields):
        shapes += list(shapely.centroid(reprojected(batch[layer.geometry], layer, "EPSG:4326")))
        table = with_text_decoded(pa.Table.from_batches([batch]), layer.label)
        values = [table[field].to_pylist() for field in fields]
        for at in range(batch.num_rows):
            texts = [as_text(column[at]) or "" for column in values]
            sheet.rows.append(Row(len(sheet.rows), Cells(columns, texts)))
    bounds = shapely.bounds(objects(shapes))
    return sheet, bounds[:, 0], bounds[:, 1]


def _given(row: Row, column: str) -> str:
    text = row.cells.get(column, "")
    return "" if text.lower() in cells.BLANKS else text


def _ids(sheet: Sheet) -> Column:
    """The column `id`; else the first that is named as one and has no repeats; else each row's line."""

    def identifies(column: str) -> bool:
        return len({_given(row, column) for row in sheet.rows} - {""}) == len(sheet.rows)

    named = (column for column in sheet.columns if column.endswith(("_id", "idno")) and identifies(column))
    column = "id" if "id" in sheet.columns else next(named, None)
    lines: dict[str, int] = {}
    ids = [(column and _given(row, column)) or f"line-{row.line}" for row in sheet.rows]
    for text, row in zip(ids, sheet.rows, strict=True):
        if lines.setdefault(text, row.line) != row.line:
            sheet.fault(row.line, f"id {cells.quoted(text)} is also on line {lines[text]}.")
    return objects(ids)


def _passability(sheet: Sheet, row: Row, column: str) -> float | None:
    text = _given(row, column).lower()
    if not text or text in _PASSABILITY_WORDS:
        return _PASSABILITY_WORDS.get(text)
    if any(word in text for word in _VAGUE_WORDS):
        sheet.remark(row.line, "give no share of fish that pass, so none is taken to")
        return None
    with suppress(ValueError):
        share = sheet.number(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    sheet.fault(
        row.line, f"{column} {cells.quoted(text)} is not the share of fish that pass: 0 to 1, or 0% to 100%."
    )
    return None


def _cost(sheet: Sheet, row: Row) -> float | None:
    if not (text := _given(row, "cost")):
        return None
    with suppress(ValueError):
        if (cost := sheet.number(text.strip("$€£¥ "))) >= 0:
            return cost
    sheet.fault(row.line, f"cost {cells.quoted(text)} is not an amount of 0 or more.")
    return None
