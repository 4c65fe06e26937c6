"""A place as a field crew writes it: longitude and latitude, or UTM."""

import re
from contextlib import suppress
from dataclasses import dataclass

from fishway.sources.cells import BLANKS
from fishway.sources.recognise import LON_LAT, UTM
from fishway.sources.spreadsheet import Row, Sheet

_WGS84 = 4326
_NAD83_UTM_ZONE_ZERO = 26900
# Generous bounds on the province: they catch swapped columns and lost minus signs.
_BOUNDS = {
    "longitude": (-145, -105),
    "latitude": (44, 66),
    "utm_zone": (7, 12),
    "utm_easting": (100_000, 900_000),
    "utm_northing": (4_800_000, 7_400_000),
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


def read_point(sheet: Sheet, row: Row) -> Point | None:
    """None if the row gives no coordinates; a ValueError if those it gives cannot be right."""
    given = {name: text for name, text in row.cells.items() if text.lower() not in BLANKS}
    columns = next((names for names in (LON_LAT, UTM) if given.keys() & names[-2:]), None)
    if columns is None:
        return None
    *zone, x, y = (_coordinate(sheet, column, given.get(column, "")) for column in columns)
    return Point(x, y, _NAD83_UTM_ZONE_ZERO + int(zone[0]) if zone else _WGS84)


def _coordinate(sheet: Sheet, column: str, text: str) -> float:
    if not text:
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
    least, most = _BOUNDS[column]
    if not least <= value <= most:
        raise ValueError(f'{column} "{text}" is not in British Columbia, where it is {least:,} to {most:,}')
    return value


def _degrees(text: str) -> float:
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
