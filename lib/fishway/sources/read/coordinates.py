"""A place as a crew or a program writes it in a sheet: longitude and latitude, UTM, X and Y, or geometry."""

import re
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fishway.files import cells
from fishway.files.sheet import Row, Sheet

LON_LAT = ("longitude", "latitude")
UTM = ("utm_zone", "utm_easting", "utm_northing")
X_Y = ("x", "y")
GEOMETRY = "geom"
NUMBER_COLUMNS = (*LON_LAT, *UTM, *X_Y)

_WGS84 = 4326
_BC_ALBERS = 3005
_NAD83_UTM_ZONE_ZERO = 26900
# Generous bounds on the province: they catch swapped columns and lost minus signs.
_BOUNDS = {
    "longitude": (-145, -105),
    "latitude": (44, 66),
    "utm_zone": (7, 12),
    "utm_easting": (100_000, 900_000),
    "utm_northing": (4_800_000, 7_400_000),
    "albers_x": (100_000, 2_100_000),
    "albers_y": (200_000, 1_900_000),
}
_DEGREES = re.compile(
    r"""(?P<before>[NW-])?\s*(?P<degrees>\d+(?:[.,]\d+)?)
    (?:[°º\s]\s*(?:(?P<minutes>[0-5]?\d(?:[.,]\d+)?)(?:['′’\s]\s*(?:(?P<seconds>[0-5]?\d(?:[.,]\d+)?)["″”]?)?)?)?)?
    \s*(?P<after>[NW])?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    srid: int


def has_coordinates(columns: Collection[str]) -> bool:
    """Whether these column names can give a place."""
    return any(set(names) <= set(columns) for names in (LON_LAT, UTM[1:], X_Y, [GEOMETRY]))


def looks_like_degrees(x: float, y: float) -> bool:
    return _is_within("longitude", x) and _is_within("latitude", y)


def looks_like_utm(x: float, y: float) -> bool:
    return _is_within("utm_easting", x) and _is_within("utm_northing", y)


def read_point(sheet: Sheet, row: Row) -> Point | None:
    """None if the row gives no place; a ValueError if the one it gives cannot be right."""
    if point := _typed_point(sheet, row):
        return point
    if found := _written_geometry(sheet, row):
        centre = found[0].centroid
        return Point(centre.x, centre.y, found[1])
    return None


def read_geometry(sheet: Sheet, row: Row) -> tuple[Any, int] | None:
    """A shapely geometry and its EPSG code. Geometry comes before coordinates, which are often rounded."""
    import shapely

    try:
        found = _written_geometry(sheet, row)
    except ValueError:
        if not _typed_point(sheet, row):
            raise
        found = None
    if not found and (point := _typed_point(sheet, row)):
        return shapely.Point(point.x, point.y), point.srid
    return found


def _given(row: Row, column: str) -> str:
    text = row.cells.get(column, "")
    return "" if text.lower() in cells.BLANKS else text


def _typed_point(sheet: Sheet, row: Row) -> Point | None:
    for columns in (LON_LAT, UTM):
        if any(_given(row, column) for column in columns[-2:]):
            *zone, x, y = (_coordinate(sheet, row, column) for column in columns)
            return Point(x, y, _NAD83_UTM_ZONE_ZERO + int(zone[0]) if zone else _WGS84)
    return None


def _written_geometry(sheet: Sheet, row: Row) -> tuple[Any, int] | None:
    """A sheet does not state its projection, but those in use in the province do not overlap."""
    text = _given(row, GEOMETRY)
    if not text and not all(_given(row, axis) for axis in X_Y):
        return None
    import shapely

    geometry = _parsed(text) if text else shapely.Point([_coordinate(sheet, row, axis) for axis in X_Y])
    if geometry.is_empty:
        return None
    x, y = shapely.get_coordinates(geometry)[0]
    if looks_like_degrees(x, y):
        return geometry, _WGS84
    if _is_within("albers_x", x) and _is_within("albers_y", y):
        return geometry, _BC_ALBERS
    if looks_like_utm(x, y):
        return geometry, _NAD83_UTM_ZONE_ZERO + int(_coordinate(sheet, row, "utm_zone"))
    raise ValueError(f"the place {x:.7g}, {y:.7g} is not in British Columbia in degrees, BC Albers or UTM")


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


def _is_within(name: str, value: float) -> bool:
    least, most = _BOUNDS[name]
    return least <= value <= most


def _coordinate(sheet: Sheet, row: Row, column: str) -> float:
    if not (text := _given(row, column)):
        raise ValueError(f"{column} is blank")
    try:
        if column in LON_LAT:
            value = _degrees(text)
        elif column == "utm_zone":
            value = sheet.integer(text.upper().rstrip("NUVW "))
        else:
            value = sheet.number(text)
    except ValueError as error:
        raise ValueError(f"{column} {error}") from None
    if column in _BOUNDS and not _is_within(column, value):
        least, most = _BOUNDS[column]
        raise ValueError(f'{column} "{text}" is not in British Columbia, where it is {least:,} to {most:,}')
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
    sign = -1 if {match["before"], match["after"]} & {"-", "W"} else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)
