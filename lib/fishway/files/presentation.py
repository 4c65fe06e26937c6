"""How a table is to look to its reader, in whichever format it is written."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

_UNITS = {"km": "km", "m": "m", "ha": "ha", "km2": "km²", "m2": "m²", "pct": "%"}
_CAPITALS = {"id": "ID", "ids": "IDs", "utm": "UTM", "pscis": "PSCIS"}
_DEGREES = ("longitude", "latitude")


@dataclass(frozen=True)
class Column:
    heading: str  # with its unit
    number_format: str | None = None  # Excel's, such as "#,##0.00"
    total: bool = False


@dataclass(frozen=True)
class Colours:
    """A colour, as #rrggbb, for each value of a column. Other values are grey."""

    column: str
    by_value: Mapping[str, str]


@dataclass(frozen=True)
class Layer:
    """A tab or a layer: lines if the frame has `geometry`, points if `longitude`, or else a plain table."""

    name: str
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)
    label: str | None = None  # the column that names a point
    colours: Colours | None = None

    @property
    def has_lines(self) -> bool:
        return "geometry" in self.frame

    @property
    def has_points(self) -> bool:
        return not self.has_lines and all(name in self.frame for name in _DEGREES)

    def column(self, name: str) -> Column:
        """How the column is shown. What the caller did not say follows from its name and its values."""
        column = self.columns.get(name) or Column(plain_heading(name))
        number_format = column.number_format or _number_format(name, self.frame[name])
        return Column(column.heading, number_format, column.total)

    def rows(self, names: Sequence[str] | None = None) -> list[list[object]]:
        """The values of these columns, or of all, with None for what is missing."""
        frame = self.frame if names is None else self.frame[list(names)]
        return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def plain_heading(name: str) -> str:
    """`spawning_gain_km` is `Spawning gain (km)`."""
    words = [_CAPITALS.get(word, word) for word in name.split("_")]
    if len(words) > 1 and words[-1] in _UNITS:
        words[-1] = f"({_UNITS[words[-1]]})"
    heading = " ".join(words)
    return heading[:1].upper() + heading[1:]


def shown(value: object, number_format: str | None) -> str:
    """A value as text, rounded and grouped as Excel would show it."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not isinstance(value, int | float) or not number_format:
        return "" if value is None else str(value)
    decimals = re.search(r"\.(0+)", number_format)
    grouping = "," if "," in number_format else ""
    kind = "%" if number_format.endswith("%") else "f"
    return f"{value:{grouping}.{len(decimals[1]) if decimals else 0}{kind}}"


def _number_format(name: str, values: pd.Series) -> str | None:
    if name in _DEGREES:
        return "0.00000"
    if not pd.api.types.is_float_dtype(values):
        return None
    if name.startswith("utm_") or name.endswith(("_id", "_key")):
        return "0"
    is_whole = name.rpartition("_")[2] not in _UNITS and (values.dropna() % 1 == 0).all()
    return "#,##0" if is_whole else "#,##0.00"
