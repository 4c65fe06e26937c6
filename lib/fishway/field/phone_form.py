"""A GeoPackage that was filled in on a phone, as the sheets that a workbook would give."""

import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from fishway.errors import UsageError
from fishway.field.form_words import HEADINGS
from fishway.files import limits
from fishway.files.sheet import Cells, Row, Sheet, places_of
from fishway.files.spreadsheet import named_columns

_STARTED = "date_time_start"  # phone forms stamp this, and may leave the date blank
_DEGREES_AN_HOUR = 15


def layers_as_sheets(path: Path) -> list[Sheet]:
    """Each layer's features as rows of text, numbered by feature id. Points give longitude and latitude."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    try:
        return [_sheet(path, name) for name, _ in pyogrio.list_layers(path)]
    except (DataLayerError, DataSourceError):
        raise UsageError(
            f"{path.name} cannot be read as a GeoPackage. Copy it from the phone again."
        ) from None


def _sheet(path: Path, layer: str) -> Sheet:
    label = f"{path.name} [{layer}]"
    info = pyogrio.read_info(path, layer=layer)
    columns = named_columns(list(info["fields"]), HEADINGS)
    if "outlet_drop_m" not in columns and "crossing_type" not in columns:
        return Sheet(label, layer, columns=columns)  # a base map, which may be large
    limits.SHEET_ROWS.check(info["features"], label)
    features = pyogrio.read_dataframe(path, layer=layer, fid_as_index=True)
    table = pd.DataFrame(features[list(info["fields"])]).set_axis(columns, axis=1)
    table = table.loc[:, ~table.columns.duplicated()].astype(object)
    if getattr(features, "crs", None):
        points = features.geometry.representative_point().to_crs(4326)
        points = points[~points.is_empty & points.notna()]
        for name, degrees in (("longitude", points.x), ("latitude", points.y)):
            table[name] = degrees.reindex(table.index).astype(object).fillna(table.get(name, float("nan")))
    if _STARTED in table:
        table["date"] = (
            table["date"].where(table["date"].notna(), table[_STARTED])
            if "date" in table
            else table[_STARTED]
        )
    places = places_of(list(table.columns))
    rows = [
        Row(fid, Cells(places, [_text(value, record.get("longitude")) for value in record.values()]))
        for fid, record in table.to_dict("index").items()
    ]
    return Sheet(label, layer, columns=list(places), rows=rows)


def _text(value: Any, longitude: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, datetime.datetime):
        return _local_day(value, longitude).isoformat()
    if isinstance(value, float):
        # Many decimals, since 1.234 could be a person's way of typing a thousand or so.
        return str(int(value)) if value.is_integer() else f"{value:.8f}"
    return str(value).strip()


def _local_day(moment: datetime.datetime, longitude: Any) -> datetime.date:
    """A GeoPackage keeps times in UTC, where an afternoon's visit may fall on the next day."""
    is_utc = moment.utcoffset() == datetime.timedelta(0)
    if is_utc and moment.time() != datetime.time() and isinstance(longitude, float) and pd.notna(longitude):
        moment += datetime.timedelta(hours=longitude / _DEGREES_AN_HOUR)
    return moment.date()
