"""What an import changed or left out, each with a place, for the user to look at."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fishway.files import drafts
from fishway.frame import Frame
from fishway.table import Column, Table, concat, objects

LAYER = "repairs"
MEANINGS = {
    "coastline": "left out",
    "bank": "left out",
    "no line": "left out: no geometry, or no length",
    "duplicate": "left out: the same as another line",
    "junction": "a line was cut where another ends on it",
    "near miss": "an end was joined across a gap",
    "turned": "flows against the way that most lines are drawn",
    "cycle": "turned, as water cannot run in a circle",
    "loop": "ends where it begins, and was opened",
    "side channel": "the lesser arm of a braid",
    "separate river": "the outlet of each river besides the longest",
    "no elevation": "has no gradient",
    "barrier too far": "left out: no stream is near",
    "barrier with no place": "left out",
    "barrier on a side channel": "fish pass by the main flow",
}


@dataclass
class Repairs:
    """A list that grows as an import goes on."""

    _tables: list[Table] = field(default_factory=list)

    def add(self, repair: str, ids: Column, xy: Column | None = None, metres: Column | None = None) -> None:
        """Note a repair to each of the lines or barriers `ids`, at `xy` in the frame and perhaps of some `metres`."""
        nothing = np.full(len(ids), np.nan)
        x, y = (nothing, nothing) if xy is None else (xy[:, 0], xy[:, 1])
        metres = nothing if metres is None else metres.round(2)
        self._tables.append(
            Table(source_id=ids, repair=repair, meaning=MEANINGS[repair], metres=metres, x=x, y=y)
        )

    def counts(self) -> dict[str, int]:
        """How many there are of each repair that was made."""
        found = Counter(self._all().repair.tolist())
        return {repair: found[repair] for repair in MEANINGS if found[repair]}

    def table(self, frame: Frame) -> Table:
        """A row for each repair, with its point as EWKB in `geom`."""
        rows = self._all()
        return rows.drop("x", "y").assign(geom=point_ewkb(rows.x, rows.y, frame))

    def write(self, path: Path, frame: Frame) -> None:
        """Save them as the layer `repairs` of a GeoPackage."""
        import geopandas

        rows = self.table(frame)
        layer = geopandas.GeoDataFrame(
            rows.drop("geom").columns, geometry=geopandas.GeoSeries.from_wkb(rows.geom), crs=frame.crs
        )
        with drafts.replacing(path, LAYER) as draft:
            layer.to_file(draft, layer=LAYER, geometry_type="Point")

    def _all(self) -> Table:
        none = np.empty(0)
        empty = Table(source_id=objects([]), repair="", meaning="", metres=none, x=none, y=none)
        return concat(empty, *self._tables)


def point_ewkb(x: Column, y: Column, frame: Frame) -> Column:
    """Points in the frame's projection; None where a coordinate is not finite."""
    import shapely

    is_placed = np.isfinite(x) & np.isfinite(y)
    points = np.full(len(x), None)
    points[is_placed] = shapely.set_srid(shapely.points(x[is_placed], y[is_placed]), frame.srid)
    return shapely.to_wkb(points, include_srid=True)
