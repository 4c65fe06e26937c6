"""What is near what in plan: snapping points to lines, and clustering lines that touch."""

from itertools import product

import numpy as np
import shapely

from fishway.network.lines import Lines
from fishway.table import Column, Index, Mask, first_rows, marked, sort_order, take_or_null

_CELLS = 512  # along each side of a grid


def shapes(geometries: Column) -> Column:
    """Shapely geometries from EWKB."""
    return shapely.from_wkb(geometries)


def points(xy: Column) -> Column:
    """Shapely points from rows that begin with x and y."""
    return shapely.points(xy[:, :2])


def line_shapes(lines: Lines) -> Column:
    """Shapely lines in plan."""
    return shapely.from_ragged_array(shapely.GeometryType.LINESTRING, lines.vertices[:, :2], (lines.offsets,))


def may_be_near(lines: Lines, these: Column, distance: float) -> Mask:
    """The lines whose boxes come within about `distance` of any of these points. No other line does."""
    xy = shapely.get_coordinates(these)
    xy = xy[np.isfinite(xy).all(axis=1)]
    if not len(xy) or not len(lines):
        return np.zeros(len(lines), dtype=bool)
    # The cells around the edge stay empty, and stand for all that lies beyond.
    size = np.maximum(np.ptp(xy, axis=0) / (_CELLS - 4), 1)
    origin = xy.min(axis=0) - 1.5 * size

    def cell(places: Column) -> Index:
        return np.nan_to_num(np.clip((places - origin) / size, 0, _CELLS - 1)).astype(np.int64).T

    # Each entry counts the points in the cells before it both ways, so four give the count in any box.
    before = np.zeros((_CELLS + 1, _CELLS + 1), dtype=np.int32)
    before[tuple(cell(xy) + 1)] = 1
    before = before.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)
    least, greatest = lines.boxes
    (west, south), (east, north) = cell(least - distance), cell(greatest + distance) + 1
    return before[east, north] - before[west, north] - before[east, south] + before[west, south] > 0


def within(these: Column, those: Column, distance: float) -> tuple[Index, Index, Column]:
    """Every (this, that, their distance) no further apart than `distance`: by this, nearest first."""
    this, that = _boxes_within(these, those, distance)
    apart = shapely.distance(these[this], those[that])
    order = sort_order(this, apart, that)
    order = order[apart[order] <= distance]
    return this[order], that[order], apart[order]


def nearest(these: Column, those: Column, distance: float) -> tuple[Index, Column]:
    """For each of these, the nearest of those no further than `distance` and how far: or -1 and NaN."""
    this, that, apart = within(these, those, distance)
    pair = np.full(len(these), -1)
    best = first_rows(this)
    pair[this[best]] = best
    return np.append(that, -1)[pair], take_or_null(apart, pair)


def is_within(these: Column, those: Column, distance: float) -> Mask:
    """Whether each of these is near any of those, which are few and large."""
    return marked(len(these), shapely.STRtree(these).query(those, "dwithin", distance)[1])


def distances(these: Column, those: Column) -> Column:
    """The metres between each of these and the one of those in its row."""
    return shapely.distance(these, those)


def fractions_along(lines: Column, near: Column) -> Column:
    """How far along each line, from 0 to 1, it comes closest to a point."""
    return np.nan_to_num(shapely.line_locate_point(lines, near, normalized=True))


def touching(lines: Lines, distance: float) -> tuple[Index, Index]:
    """Each pair of lines that come within `distance` of each other, once."""
    these = line_shapes(lines)
    this, that = _boxes_within(these, these, distance)
    this, that = this[this < that], that[this < that]
    # Most such lines share an end, which is far cheaper to test than their distance.
    touches = np.zeros(len(this), dtype=bool)
    for one, other in product((lines.first[:, :2], lines.last[:, :2]), repeat=2):
        touches |= np.hypot(*(one[this] - other[that]).T) <= distance
    touches[~touches] = shapely.dwithin(these[this[~touches]], these[that[~touches]], distance)
    return this[touches], that[touches]


def clusters(members: Mask, this: Index, that: Index) -> Index:
    """Label each row with the first row that it is linked to through members."""
    linked = members[this] & members[that]
    this, that = this[linked], that[linked]
    label = np.arange(len(members))
    while (label[this] != label[that]).any():
        np.minimum.at(label, np.maximum(label[this], label[that]), np.minimum(label[this], label[that]))
        while (label[label] != label).any():
            label = label[label]
    return label


def _boxes_within(these: Column, those: Column, distance: float) -> tuple[Index, Index]:
    boxes = shapely.box(*(shapely.bounds(these) + np.array([-1, -1, 1, 1]) * distance).T)
    this, that = shapely.STRtree(those).query(boxes)
    return this, that
