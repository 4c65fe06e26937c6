"""A place as a crew or a program writes it in a sheet: longitude and latitude, UTM, X and Y, or geometry."""

import re
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from fishway.files import cells
from fishway.files.sheet import Row, Sheet
from fishway.frame import ATLAS, Frame

LON_LAT = ("longitude", "latitude")
UTM = ("utm_zone", "utm_easting", "utm_northing")
X_Y = ("x", "y")
GEOMETRY = "geom"
NUMBER_COLUMNS = (*LON_LAT, *UTM, *X_Y)

_WGS84 = 4326
# Generous bounds on the province: they catch swapped columns and lost minus signs.
_ATLAS_BOUNDS = {
    "longitude": (-145, -105),
    "latitude": (44, 66),
    "utm_zone": (7, 12),
    "utm_easting": (100_000, 900_000),
    "utm_northing": (4_800_000, 7_400_000),
    "albers_x": (100_000, 2_100_000),
    "albers_y": (200_000, 1_900_000),
}
_EARTH_BOUNDS = {
    "longitude": (-180, 360),
    "latitude": (-90, 90),
    "utm_zone": (1, 60),
    "utm_easting": (0, 1_000_000),
    "utm_northing": (0, 10_000_000),
}
_DEGREES = re.compile(
    r"""(?P<before>[NSEW-])?\s*(?P<degrees>\d+(?:[.,]\d+)?)
    (?:[°º\s]\s*(?:(?P<minutes>[0-5]?\d(?:[.,]\d+)?)(?:['′’\s]\s*(?:(?P<seconds>[0-5]?\d(?:[.,]\d+)?)["″”]?)?)?)?)?
    \s*(?P<after>[NSEW])?""",
    re.VERBOSE,
)
_ZONE_LETTERS = re.compile(r"\s*([C-X]|NORTH|SOUTH)$")


class ElsewhereError(ValueError):
    """The place is on Earth, but nowhere near the network."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    srid: int


def has_coordinates(columns: Collection[str]) -> bool:
    """Whether these column names can give a place."""
    return any(set(names) <= set(columns) for names in (LON_LAT, UTM[1:], X_Y, [GEOMETRY]))


def looks_like_degrees(x: float, y: float, frame: Frame = ATLAS) -> bool:
    return _is_within("longitude", x, frame) and _is_within("latitude", y, frame)


def looks_like_utm(x: float, y: float, frame: Frame = ATLAS) -> bool:
    return _is_within("utm_easting", x, frame) and _is_within("utm_northing", y, frame)


def read_point(sheet: Sheet, row: Row, frame: Frame = ATLAS) -> Point | None:
    """None if the row gives no place; a ValueError if the one it gives cannot be right in this frame."""
    if point := _typed_point(sheet, row, frame):
        return point
    if found := _written_geometry(sheet, row, frame):
        centre = found[0].centroid
        return Point(centre.x, centre.y, found[1])
    return None


def read_geometry(sheet: Sheet, row: Row, frame: Frame = ATLAS) -> tuple[Any, int] | None:
    """A shapely geometry and its EPSG code. Geometry comes before coordinates, which are often rounded."""
    import shapely

    try:
        found = _written_geometry(sheet, row, frame)
    except ValueError:
        if not _typed_point(sheet, row, frame):
            raise
        found = None
    if not found and (point := _typed_point(sheet, row, frame)):
        return shapely.Point(point.x, point.y), point.srid
    return found


def _given(row: Row, column: str) -> str:
    text = row.cells.get(column, "")
    return "" if text.lower() in cells.BLANKS else text


def _typed_point(sheet: Sheet, row: Row, frame: Frame) -> Point | None:
    if any(_given(row, column) for column in LON_LAT):
        longitude, latitude = (_coordinate(sheet, row, column, frame) for column in LON_LAT)
        longitude -= 360 * (longitude > 180)  # Pacific data often runs from 0 to 360
        return Point(longitude, latitude, _projection_of(longitude, latitude, [_WGS84], frame))
    if any(_given(row, column) for column in UTM[1:]):
        zones = _utm_projections(sheet, row, frame)
        x, y = (_coordinate(sheet, row, column, frame) for column in UTM[1:])
        return Point(x, y, _projection_of(x, y, zones, frame))
    return None


def _written_geometry(sheet: Sheet, row: Row, frame: Frame) -> tuple[Any, int] | None:
    """A sheet does not state its projection, so it is the one that puts the place near the network."""
    text = _given(row, GEOMETRY)
    if not text and not all(_given(row, axis) for axis in X_Y):
        return None
    import shapely

    geometry = (
        _parsed(text) if text else shapely.Point([_coordinate(sheet, row, axis, frame) for axis in X_Y])
    )
    if geometry.is_empty:
        return None
    x, y = shapely.get_coordinates(geometry)[0]
    if looks_like_degrees(x, y, frame):
        return geometry, _projection_of(x, y, [_WGS84], frame)
    if not frame.is_atlas:
        candidates = _utm_projections(sheet, row, frame) if _given(row, "utm_zone") else [frame.srid]
        return geometry, _projection_of(x, y, candidates, frame)
    if _is_within("albers_x", x, frame) and _is_within("albers_y", y, frame):
        return geometry, frame.srid
    if looks_like_utm(x, y):
        return geometry, _utm_projections(sheet, row, frame)[0]
    raise ValueError(f"the place {x:.7g}, {y:.7g} is not in British Columbia in degrees, BC Albers or UTM")


def _utm_projections(sheet: Sheet, row: Row, frame: Frame) -> list[int]:
    """The row's zone in each hemisphere. Its letter cannot tell: S is also a band north of the equator."""
    zone = int(_coordinate(sheet, row, "utm_zone", frame))
    return [frame.utm_srid(zone, is_south) for is_south in (False, True)]


def _projection_of(x: float, y: float, candidates: list[int], frame: Frame) -> int:
    """The first of these EPSG codes that puts the place near the network."""
    if frame.is_atlas:
        return candidates[0]  # each coordinate was held to the province's bounds
    for srid in candidates:
        longitude, latitude = (x, y) if srid == _WGS84 else _to_degrees(srid).transform(x, y)
        if frame.contains(longitude - 360 * (longitude > 180), latitude):
            return srid
    longitude, latitude = frame.centre
    raise ElsewhereError(
        f"the place {x:.7g}, {y:.7g} is far from {frame.name}, "
        f"which lies around longitude {longitude:.2f}, latitude {latitude:.2f}"
    )


@cache
def _to_degrees(srid: int) -> Any:
    import pyproj

    return pyproj.Transformer.from_crs(srid, _WGS84, always_xy=True)


def _parsed(text: str) -> Any:
    """WKT, PostGIS's EWKT or hexadecimal WKB, or R's `c(x, y)`."""
    import shapely

    unreadable = (shapely.errors.ShapelyError, ValueError, NotImplementedError)
    with suppress(*unreadable), warnings.catch_warnings(action="ignore"):
        if text.startswith("c(") and text.endswith(")"):
            return shapely.Point([float(number) for number in text[2:-1].split(",")[:3]])
        if text.isalnum():
            return shapely.from_wkb(text)
        return shapely.from_wkt(text.rpartition(";")[2])
    raise ValueError(f"{GEOMETRY} {cells.quoted(text)} is not geometry, such as POINT (-126.15 54.58)")


def _is_within(name: str, value: float, frame: Frame) -> bool:
    least, most = _bounds(frame)[name]
    return least <= value <= most


def _bounds(frame: Frame) -> dict[str, tuple[int, int]]:
    return _ATLAS_BOUNDS if frame.is_atlas else _EARTH_BOUNDS


def _coordinate(sheet: Sheet, row: Row, column: str, frame: Frame) -> float:
    if not (text := _given(row, column)):
        raise ValueError(f"{column} is blank")
    try:
        if column in LON_LAT:
            value = _degrees(text)
        elif column == "utm_zone":
            value = sheet.integer(_ZONE_LETTERS.sub("", text.upper()))
        else:
            value = sheet.number(text)
    except ValueError as error:
        raise ValueError(f"{column} {error}") from None
    if column in _bounds(frame) and not _is_within(column, value, frame):
        least, most = _bounds(frame)[column]
        where = f"in {frame.name}" if frame.is_atlas else "on Earth"
        raise ValueError(f'{column} "{text}" is not {where}, where it is {least:,} to {most:,}')
    return value


def _degrees(text: str) -> float:
    cells.check_length(text, "a number of degrees")
    with suppress(ValueError):
        return float(text)
    match = _DEGREES.fullmatch(text.upper().replace("−", "-"))
    if not match:
        raise ValueError(f'"{text}" is not a number of degrees')
    degrees, minutes, seconds = (
        float((match[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    sign = -1 if {match["before"], match["after"]} & {"-", "W", "S"} else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)
