"""Naming places on either side's streams, as people would."""

from functools import cache
from typing import Any

import shapely

from fishway.compare.changes.barrier_changes import Barrier
from fishway.compare.changes.change_account import Place
from fishway.compare.changes.pairing import Pair


class Gazetteer:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.srid = pair.basis(pair.after).srid
        self._names = cache(self._read_names)

    def place(self, wsg: str, line: int, measure: float, wscode: str | None, point: Any) -> Place:
        """`point` is a shapely point in the models' projection, or None."""
        degrees = (None, None) if point is None else _to_degrees(self.srid).transform(point.x, point.y)
        longitude, latitude = (each and round(each, 6) for each in degrees)
        name = self._stream_name(wsg, line, wscode)
        return Place(wsg, name, int(line), round(float(measure), 1), longitude, latitude)

    def of_barrier(self, barrier: Barrier) -> Place:
        position = barrier.blue_line_key, barrier.downstream_route_measure, barrier.wscode_ltree
        return self.place(barrier.watershed_group_code, *position, shapely.from_wkb(barrier.geom))

    def _stream_name(self, wsg: str, line: int, wscode: str | None) -> str:
        """A line with no name is called after the nearest named stream that it flows into."""
        by_line, by_code = self._names(wsg)
        if line in by_line:
            return by_line[line]
        if wscode in by_code:
            return f"side channel of {by_code[wscode]}"
        while wscode:
            wscode = wscode.rpartition(".")[0]
            if wscode in by_code:
                return f"tributary to {by_code[wscode]}"
        return "unnamed stream"

    def _read_names(self, wsg: str) -> tuple[dict[int, str], dict[str, str]]:
        side = self.pair.after if wsg in self.pair.after.groups else self.pair.before
        if "gnis_name" not in side.columns("streams"):
            return {}, {}
        rows = side.read("streams", wsg, ["blue_line_key", "wscode", "gnis_name"])
        named = rows.take(rows.gnis_name.astype(bool)).sort("gnis_name")
        names = named.gnis_name.tolist()
        return (
            dict(zip(named.blue_line_key.tolist(), names, strict=True)),
            dict(zip(named.wscode.tolist(), names, strict=True)),
        )


@cache
def _to_degrees(srid: int) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(srid, 4326, always_xy=True)
