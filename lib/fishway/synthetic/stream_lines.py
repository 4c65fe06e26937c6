"""One group's streams in full: winding lines, elevations, measures, codes and sizes."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from fishway.synthetic.skeleton import Skeleton, landscape

ROOT_CODE = "001"  # no real watershed has this code, so it marks every row made from these streams
FIRST_FEATURE_ID = 900_000_001
FIRST_BLUE_LINE_KEY = 400_000_001

_VERTEX_SPACING_M = 19.5
_LARGE_LAKE_LENGTH_M = 4000
_FEATURES_PER_LARGE_LAKE = 4000
_RIVER_MAGNITUDE = 150


@dataclass(frozen=True)
class Outlet:
    """What a group takes over from the top of the feature that it flows into."""

    wscode: str = ROOT_CODE
    measure: float = 0
    elevation: float = 5


@dataclass(frozen=True)
class Streams:
    """Main-flow features in the skeleton's order. Feature i has vertices offsets[i] to offsets[i + 1] - 1."""

    feature: np.ndarray  # its number in the skeleton
    blue_line_key: np.ndarray
    name: np.ndarray
    wscode: np.ndarray
    localcode: np.ndarray
    order: np.ndarray
    magnitude: np.ndarray
    waterbody_type: np.ndarray  # L, W, R or X; empty for none
    waterbody: np.ndarray  # the first feature in the same waterbody
    is_above_steep: np.ndarray
    offsets: np.ndarray
    xyzm: np.ndarray

    def __len__(self) -> int:
        return len(self.feature)

    @property
    def linear_feature_id(self) -> np.ndarray:
        return FIRST_FEATURE_ID + self.feature.astype(np.int64)

    @property
    def bottom(self) -> np.ndarray:
        return self.xyzm[self.offsets[:-1]]

    @property
    def top(self) -> np.ndarray:
        return self.xyzm[self.offsets[1:] - 1]

    @property
    def area_ha(self) -> np.ndarray:
        return 80.0 * self.magnitude

    @property
    def channel_width(self) -> np.ndarray:
        return 0.72 * self.magnitude**0.53

    def outlet_at(self, feature: int) -> Outlet:
        row = np.searchsorted(self.feature, feature)
        *_, elevation, measure = self.xyzm[self.offsets[row + 1] - 1]
        return Outlet(self.wscode[row], measure, elevation)


def build_streams(skeleton: Skeleton, feature: np.ndarray, outlet: Outlet, rng: Generator) -> Streams:
    line, magnitude = skeleton.line[feature], skeleton.magnitude[feature]
    end = np.searchsorted(feature, skeleton.end[feature])
    below = np.searchsorted(feature, skeleton.below[feature])
    bottom_xy, top_xy = skeleton.top_xy[skeleton.below[feature]], skeleton.top_xy[feature]
    if feature[0] == 0:
        bottom_xy[0] = skeleton.mouth_xy
    is_tributary = skeleton.line[skeleton.below[feature[0]]] != line[0]

    offsets, xy = _winding_lines(bottom_xy, top_xy, rng)
    owner = np.repeat(np.arange(len(feature)), np.diff(offsets))
    step = np.hypot(*np.diff(xy, axis=0, prepend=0).T)
    step[offsets[:-1]] = 0
    length = np.add.reduceat(step, offsets[:-1])
    line_start = np.searchsorted(line, line)
    distance = np.cumsum(step)
    measure = distance - distance[offsets[line_start]][owner]
    measure[line[owner] == line[0]] += 0 if is_tributary else outlet.measure

    waterbody_type, waterbody = _waterbodies(line, length, magnitude, rng)
    slope = _slopes(top_xy, magnitude, waterbody_type, rng)
    climb = np.cumsum(step * slope[owner] * _steps_and_pools(len(step), rng))
    climb -= climb[offsets[:-1]][owner]
    rise = climb[offsets[1:] - 1]
    elevation = (outlet.elevation + _sum_below(rise, end))[owner] + climb

    code = f"{outlet.wscode}.{skeleton.label[line[0]]:06}" if is_tributary else outlet.wscode
    wscode = np.full(len(feature), code, object)
    mouths, sizes = np.unique(line_start, return_counts=True)
    for mouth, size, label in zip(mouths[1:], sizes[1:], skeleton.label[line[mouths[1:]]], strict=True):
        wscode[mouth : mouth + size] = f"{wscode[below[mouth]]}.{label:06}"
    passed = [f".{label:06}" if label else "" for label in skeleton.local_label[feature].tolist()]
    return Streams(
        feature=feature,
        blue_line_key=FIRST_BLUE_LINE_KEY + line,
        name=_names(line, skeleton.order_max[line]),
        wscode=wscode,
        localcode=wscode + np.array(passed, object),
        order=skeleton.order[feature],
        magnitude=magnitude,
        waterbody_type=waterbody_type,
        waterbody=waterbody,
        is_above_steep=_sum_below(rise > 0.1 * length, end) > 0.5,
        offsets=offsets,
        xyzm=np.column_stack([xy, elevation.round(3), measure]),
    )


def _names(line: np.ndarray, order_max: np.ndarray) -> np.ndarray:
    names = np.full(len(line), None, object)
    is_named = order_max >= 3
    names[is_named] = [f"Synthetic Creek {number}" for number in line[is_named].tolist()]
    names[line == 0] = "Synthetic River"
    return names


def _sum_below(values: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each feature, the sum over those that it drains through in this group."""
    return np.cumsum(values - np.bincount(end, values, len(end) + 1)[:-1]) - values


def _winding_lines(bottom: np.ndarray, top: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    chord = top - bottom
    counts = 3 + (np.hypot(*chord.T) / _VERTEX_SPACING_M).astype(int)
    offsets = np.append(0, np.cumsum(counts))
    owner = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(offsets[-1]) - offsets[owner]) / (counts - 1)[owner]
    phase, bends = rng.uniform(0, 2 * np.pi, len(counts)), rng.uniform(0.1, 0.45, len(counts)) * counts
    sway = 0.75 * np.sin(phase[owner] + bends[owner] * along) + 0.25 * np.sin(3 * bends[owner] * along)
    # The sway dies away towards each end, where other streams are near.
    aside = 0.05 * np.sin(np.pi * along) * sway
    xy = bottom[owner] + chord[owner] * along[:, None] + (chord[:, ::-1] * (-1, 1))[owner] * aside[:, None]
    return offsets, xy.round(3)


def _waterbodies(
    line: np.ndarray, length: np.ndarray, magnitude: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    row = np.arange(len(line))
    kind = rng.choice(["", "W", "L", "X"], len(line), p=[0.78, 0.15, 0.068, 0.002])
    kind[magnitude > _RIVER_MAGNITUDE / 5] = ""
    is_river = magnitude > _RIVER_MAGNITUDE
    kind[is_river] = "R"
    first = np.where(is_river, np.maximum(row - row % 6, np.searchsorted(line, line)), row)

    reach = np.cumsum(length)
    last = np.minimum(np.searchsorted(reach, reach - length + _LARGE_LAKE_LENGTH_M), row[-1])
    has_room = (line[last] == line) & (last < row[-1]) & ~is_river & (magnitude[last] > 3)
    has_room &= row > np.searchsorted(line, line) + 1
    for _ in range(1 + len(line) // _FEATURES_PER_LARGE_LAKE):
        if has_room.any():
            outflow = rng.choice(row[has_room])
            kind[outflow : last[outflow] + 1], first[outflow : last[outflow] + 1] = "L", outflow
            has_room &= line != line[outflow]
    return kind, first


def _slopes(xy: np.ndarray, magnitude: np.ndarray, waterbody_type: np.ndarray, rng: Generator) -> np.ndarray:
    """Steep in the headwaters and in patches of hills, gentle on rivers and wetlands, level on lakes."""
    hills, hardness = landscape(xy, 7000, rng), rng.normal(size=len(xy))
    slope = 0.04 * np.exp(0.5 * hills + 0.5 * hardness) / (1 + (magnitude - 1) / 5) ** 0.75
    # A few canyons on middling streams close more of a real basin than all its steep headwaters do.
    is_canyon = (magnitude > 2) & (magnitude < 50) & (hardness > 1.5)
    slope = np.minimum(np.where(is_canyon, 0.125 * hardness, slope), 0.4) + 0.0002
    return slope * np.select([np.isin(waterbody_type, ["L", "X"]), waterbody_type == "W"], [0, 0.15], 1)


def _steps_and_pools(count: int, rng: Generator) -> np.ndarray:
    """A factor on the slope at each vertex, with mean 1, that changes over a few vertices."""
    spread, window = 0.6, 4
    noise = np.convolve(rng.normal(0, spread / window**0.5, count + window - 1), np.ones(window), "valid")
    return np.exp(noise - spread**2 / 2)
