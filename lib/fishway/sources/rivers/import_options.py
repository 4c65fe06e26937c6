"""What the user may say about an import."""

from dataclasses import dataclass
from pathlib import Path

from fishway.errors import UsageError


@dataclass(frozen=True)
class ImportOptions:
    """All are optional. Columns are named without regard to case."""

    layer: str | None = None  # the layer of lines, if there are several
    name: str | None = None  # what to call the network; by default its file's name
    id: str | None = None  # the column that identifies a line
    outlets: tuple[tuple[float, float], ...] = ()  # longitude and latitude of each
    gap_m: float = 5  # the widest gap between plain lines that is mended
    dem: Path | None = None  # a raster of elevations in metres
    elevations: tuple[str, ...] = ()  # two columns: a line's ends, in metres
    area: str | None = None  # a column: km² that drain straight to the line
    upstream_area: str | None = None  # a column: km² above the line's lower end
    width: str | None = None  # a column, in metres
    discharge: str | None = None  # a column, in m³/s
    width_formula: str | None = None  # a name in data-raw/width_formulas.yaml
    precipitation: str | None = None  # mm a year: a number or a column
    barriers: Path | None = None  # a list of points
    passability: str | None = None  # the column of that list, if it has another name
    snap_m: float | None = None  # the furthest that a barrier is moved; by default it suits the lines' scale

    def __post_init__(self) -> None:
        if len(self.elevations) not in (0, 2):
            raise UsageError(
                "ELEVATIONS (--elevations) names two columns, one for each end, as in top,bottom."
            )
        if not all(0 <= metres <= 10_000 for metres in (self.gap_m, self.snap_m or 0)):
            raise UsageError("GAP (--gap) and SNAP (--snap) are metres, from 0 to 10,000.")
        if self.passability and not self.barriers:
            raise UsageError("PASSABILITY (--passability) is a column of BARRIERS (--barriers). Give both.")


def parse_outlets(texts: list[str]) -> tuple[tuple[float, float], ...]:
    """The points in texts such as `146.9,-42.7`. Several in one text have semicolons between."""
    points = []
    for text in filter(str.strip, ";".join(texts).split(";")):
        try:
            longitude, latitude = map(float, text.replace("−", "-").replace(",", " ").split())
        except ValueError:
            raise UsageError(f'The outlet "{text}" is not LON,LAT in degrees, as in 146.9,-42.7.') from None
        if not (abs(longitude) <= 180 and abs(latitude) <= 90):
            raise UsageError(f'The outlet "{text}" is not on Earth. Give degrees, with longitude first.')
        points.append((longitude, latitude))
    return tuple(points)
