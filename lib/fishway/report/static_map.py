"""A map as inline SVG: lines, labelled points, a scale bar and a legend. It needs no tiles or scripts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from markupsafe import Markup

from fishway.report.pages import render

Bounds = tuple[float, float, float, float]  # west, south, east, north, in projected metres

_MARGIN = 1.12
_SMALLEST_SPAN_M = 500
_STEPS_A_PIXEL = 4  # paths are whole numbers of these, which keeps the page small
_LETTER_PX, _LINE_PX = 7, 13
# Where a label is tried: right, left, above, below and the corners, in label sizes from its point.
_LABEL_PLACES = ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1))


@dataclass(frozen=True)
class Lines:
    geometries: Any  # shapely lines or polygons, in projected metres
    colour: str
    width: float  # pixels
    legend: str | None = None
    is_filled: bool = False  # for polygons

    def with_only(self, rows: np.ndarray) -> "Lines":
        """The same layer with some of its geometries, which must be an array."""
        return replace(self, geometries=self.geometries[np.sort(rows)])


@dataclass(frozen=True)
class Points:
    xs: Any
    ys: Any
    colour: str
    legend: str | None = None
    labels: Sequence[str] | None = None
    radius: float = 4
    shape: str = "circle"  # or square, or diamond


@dataclass(frozen=True)
class _View:
    west: float
    north: float
    metres_a_pixel: float
    width: int
    height: int

    @property
    def bounds(self) -> Bounds:
        east = self.west + self.width * self.metres_a_pixel
        return self.west, self.north - self.height * self.metres_a_pixel, east, self.north

    def pixels(self, xy: np.ndarray) -> np.ndarray:
        return (xy - (self.west, self.north)) * (1, -1) / self.metres_a_pixel


def draw_map(
    lines: Sequence[Lines],
    points: Sequence[Points],
    bounds: Bounds | None = None,
    *,
    size: tuple[int, int] = (720, 520),
    title: str = "Map",
) -> Markup:
    """Draw the layers in order, with grid north up.

    Args:
        bounds: What must be in view, in the layers' projected metres. The default is everything.
        size: Width and height in pixels. The page may scale it.
        title: What the map shows, for those who cannot see it.

    Returns:
        Markup for a page. Its legend lists only the layers that have something in view.
    """
    view = _view(bounds or _extent(lines, points), *size)
    paths = [(layer, _path(layer, view)) for layer in lines]
    marks = [(layer, _marks(layer, view)) for layer in points]
    return Markup(
        render(
            "map.html",
            view=view,
            title=title,
            steps=_STEPS_A_PIXEL,
            paths=[(layer, path) for layer, path in paths if path],
            marks=[(layer, places) for layer, places in marks if places],
            labels=_placed_labels(marks, view),
            scale=_scale_bar(view),
        )
    )


def _extent(lines: Sequence[Lines], points: Sequence[Points]) -> Bounds:
    boxes = [shapely.bounds(np.asarray(layer.geometries, dtype=object)) for layer in lines]
    corners = np.concatenate([np.empty((0, 2)), *(box.reshape(-1, 2) for box in boxes), *map(_xy, points)])
    corners = corners[np.isfinite(corners).all(axis=1)]
    if not len(corners):
        return 0, 0, 0, 0
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    return west, south, east, north


def _xy(layer: Points) -> np.ndarray:
    return np.column_stack([np.asarray(layer.xs, float), np.asarray(layer.ys, float)])


def _view(bounds: Bounds, width: int, height: int) -> _View:
    west, south, east, north = bounds
    scale = _MARGIN * max((east - west) / width, (north - south) / height, _SMALLEST_SPAN_M / width)
    return _View(
        (west + east - width * scale) / 2, (south + north + height * scale) / 2, scale, width, height
    )


def _path(layer: Lines, view: _View) -> str:
    shapes = shapely.clip_by_rect(np.asarray(layer.geometries, dtype=object), *view.bounds)
    parts = shapely.get_parts(shapes)
    if layer.is_filled:
        parts = shapely.get_rings(parts)
    elif len(parts):
        parts = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(_as_lines(parts))))
    parts = shapely.simplify(parts, view.metres_a_pixel / 2, preserve_topology=False)
    xy, part = shapely.get_coordinates(parts, return_index=True)
    steps = np.rint(view.pixels(xy) * _STEPS_A_PIXEL).astype(int)
    starts = np.diff(part, prepend=-1) != 0
    moves = np.where(starts[:, None], steps, np.diff(steps, axis=0, prepend=0))
    return "".join(
        f"M{x} {y}" if is_start else f"l{x} {y}"
        for is_start, (x, y) in zip(starts.tolist(), moves.tolist(), strict=True)
    )


def _as_lines(parts: np.ndarray) -> np.ndarray:
    """Polygons give their outlines."""
    is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
    return np.concatenate([parts[is_line], shapely.get_parts(shapely.boundary(parts[~is_line]))])


def _marks(layer: Points, view: _View) -> list[tuple[float, float, str]]:
    places = view.pixels(_xy(layer)).round(1).tolist()
    labels = [""] * len(places) if layer.labels is None else layer.labels
    return [
        (x, y, str(label))
        for (x, y), label in zip(places, labels, strict=True)
        if 0 <= x <= view.width and 0 <= y <= view.height
    ]


def _placed_labels(
    marks: list[tuple[Points, list[tuple[float, float, str]]]], view: _View
) -> list[tuple[float, float, str]]:
    """The middle of each label, beside its point and clear of the others. One with no room is left out."""
    wanted = [
        (x, y, text, layer.radius) for layer, places in reversed(marks) for x, y, text in places if text
    ]
    taken = [(x, y, radius, radius) for x, y, _, radius in wanted]  # middles, half widths and half heights
    labels = []
    for x, y, text, radius in wanted:
        half_width, half_height = _LETTER_PX * len(text) / 2, _LINE_PX / 2
        for across, down in _LABEL_PLACES:
            at_x, at_y = x + across * (half_width + radius + 2), y + down * (half_height + radius + 1)
            is_inside = half_width <= at_x <= view.width - half_width and 0 < at_y < view.height
            if is_inside and all(
                abs(at_x - box[0]) >= half_width + box[2] or abs(at_y - box[1]) >= half_height + box[3]
                for box in taken
            ):
                taken.append((at_x, at_y, half_width, half_height))
                labels.append((round(at_x, 1), round(at_y, 1), text))
                break
    return labels


def _scale_bar(view: _View) -> tuple[float, str]:
    """A round distance of up to a quarter of the width: its pixels, and its words."""
    most_m = view.width * view.metres_a_pixel / 4
    power = 10 ** math.floor(math.log10(most_m))
    metres = max(step * power for step in (1, 2, 5) if step * power <= most_m)
    words = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    return round(metres / view.metres_a_pixel, 1), words
