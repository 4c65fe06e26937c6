"""The whole basin as a tree of straight features: a few numbers each, and no geometry yet.

Features are numbered depth first, main flow first. So a blue line is a run of consecutive features, and
so is everything upstream of a feature.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from fishway.synthetic import lattice

NODE_SPACING_M = 720
_NODES_PER_FEATURE = 0.82
_CENTRE = (1_150_000, 1_050_000)  # the middle of British Columbia, in EPSG:3005
_LARGEST_GROUP_TO_MEAN = 5.02
_LABEL_RANGE = 1_000_000


@dataclass(frozen=True)
class Skeleton:
    below: np.ndarray  # the feature that each flows into; 0 for the first
    end: np.ndarray  # features i to end[i] - 1 are i and everything upstream of it
    top_xy: np.ndarray
    mouth_xy: np.ndarray
    line: np.ndarray  # blue lines, numbered from 0
    label: np.ndarray  # by line: the last label of its watershed code
    local_label: np.ndarray  # the label of the last tributary passed on this line, or 0
    magnitude: np.ndarray
    order: np.ndarray
    order_max: np.ndarray  # by line


def build_skeleton(features: int, rng: Generator) -> Skeleton:
    xy, below = lattice.grow(round(features * _NODES_PER_FEATURE), rng)
    xy, below = _depth_first(*_without_crowded_sources(xy, below))
    xy = _off_the_lattice(xy, below, rng)
    top_xy, below = _split_links(xy, below, features, rng)
    shift = _CENTRE - top_xy.mean(0) * NODE_SPACING_M
    index = np.arange(features)
    end = index + lattice.catchment_sizes(below)
    starts_line = below != index - 1
    line = np.cumsum(starts_line, dtype=np.int32) - 1
    label, local_label = _labels(below, line, np.flatnonzero(starts_line))
    order = _strahler_order(below, end)
    return Skeleton(
        below=below,
        end=end,
        top_xy=(top_xy * NODE_SPACING_M + shift).round(3),
        mouth_xy=((xy[0] - (1, 0)) * NODE_SPACING_M + shift).round(3),
        line=line,
        label=label,
        local_label=local_label,
        magnitude=_count_upstream(end == index + 1, end),
        order=order,
        order_max=order[starts_line],
    )


def cut_groups(skeleton: Skeleton, count: int, rng: Generator) -> list[np.ndarray]:
    """The features of `count` connected, unequal groups, each listed after the one it drains into."""
    pieces, finished = [np.arange(len(skeleton.below), dtype=np.int32)], []
    largest = _LARGEST_GROUP_TO_MEAN * len(skeleton.below) / count

    def cut(piece: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
        sizes = np.searchsorted(piece, skeleton.end[piece]) - np.arange(len(piece))
        first = 1 + np.where(sizes <= size, sizes, 0)[1:].argmax()
        upper = slice(first, first + sizes[first])
        return np.delete(piece, upper), piece[upper].copy()

    if largest < len(skeleton.below) / 2:
        pieces[0], large_group = cut(pieces[0], largest)
        finished.append(large_group)
    while len(pieces) + len(finished) < count:
        chosen = np.argmax([len(piece) for piece in pieces] * rng.uniform(0.6, 1, len(pieces)))
        piece = pieces.pop(chosen)
        pieces += cut(piece, len(piece) * rng.uniform(0.35, 0.7))
    return sorted(pieces + finished, key=lambda piece: piece[0])


def landscape(xy: np.ndarray, wavelength: float, rng: Generator) -> np.ndarray:
    """A smooth random surface, with mean 0 and standard deviation 1."""
    waves = [(rng.normal(size=2) * 4 / wavelength, rng.uniform(0, 2 * np.pi)) for _ in range(4)]
    return np.sum([np.sin(xy @ direction + phase) for direction, phase in waves], axis=0) / 2**0.5


def _count_upstream(flags: np.ndarray, end: np.ndarray) -> np.ndarray:
    counts = np.cumsum(flags, dtype=np.int32)
    return counts[end - 1] - counts + flags


def _siblings(below: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every node but the outlet, by the node below and then largest first; and where its siblings start."""
    nodes = 1 + np.lexsort((-sizes[1:], below[1:]))
    return nodes, np.searchsorted(below[nodes], below[nodes])


def _without_crowded_sources(xy: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Three streams seldom meet at one point, so drop the third where it is a single link."""
    sizes = lattice.catchment_sizes(below)
    nodes, first = _siblings(below, sizes)
    keep = np.ones(len(below), bool)
    keep[nodes] = (np.arange(len(nodes)) - first < 2) | (sizes[nodes] > 1)
    return xy[keep], (np.cumsum(keep, dtype=np.int32) - 1)[below[keep]]


def _depth_first(xy: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = lattice.catchment_sizes(below)
    nodes, first = _siblings(below, sizes)
    before = np.cumsum(sizes[nodes], dtype=np.int64) - sizes[nodes]
    after_parent = np.zeros(len(below), np.int32)
    after_parent[nodes] = 1 + before - before[first]
    position = lattice.sum_to_outlet(below, after_parent)
    node_at = np.argsort(position)
    return xy[node_at], position[below[node_at]]


def _off_the_lattice(xy: np.ndarray, below: np.ndarray, rng: Generator) -> np.ndarray:
    """Round the bends and scatter the nodes, never so far that two links could cross."""
    is_source = np.append(below[1:] != np.arange(len(below) - 1), True)
    above = np.where(is_source[:, None], xy, np.roll(xy, -1, axis=0))
    nudge = 0.25 * (xy[below] + above - 2 * xy) * ~is_source[:, None] + rng.normal(0, 0.13, xy.shape)
    xy = xy + nudge * np.minimum(1, 0.24 / np.hypot(*nudge.T))[:, None]
    for wavelength in (9, 40):
        for axis in (0, 1):
            # A shear bends the rows of the lattice without folding it.
            xy[:, axis] += 0.035 * wavelength * landscape(xy * (axis, 1 - axis), wavelength, rng)
    reach = np.where(is_source, rng.uniform(0.55, 1, len(below)), 1)[:, None]
    return xy[below] + (xy - xy[below]) * reach


def _split_links(
    xy: np.ndarray, below: np.ndarray, features: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Exactly `features` features, by cutting some links into several, as shorelines do in the Atlas."""
    xy, below = xy[:features], below[:features]
    parts = 1 + np.bincount(rng.integers(len(below), size=features - len(below)), minlength=len(below))
    link = np.repeat(np.arange(len(below), dtype=np.int32), parts)
    last = np.cumsum(parts) - 1
    short_of_top = last[link] - np.arange(features)
    back = (short_of_top + (short_of_top > 0) * rng.uniform(-0.4, 0.4, features)) / parts[link]
    downstream = xy[below] - xy
    downstream[0] = (-1, 0)
    feature_below = np.arange(-1, features - 1, dtype=np.int32)
    feature_below[last - parts + 1] = last[below]
    feature_below[0] = 0
    return xy[link] + downstream[link] * back[:, None], feature_below


def _labels(below: np.ndarray, line: np.ndarray, mouths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A tributary's label is how far up its parent it joins, in millionths."""
    joins = below[mouths]
    parent = line[joins]
    label = (joins - mouths[parent] + 1) * _LABEL_RANGE // np.bincount(line)[parent]
    by_confluence = 1 + np.argsort(joins[1:], kind="stable")
    sorted_joins = joins[by_confluence]
    label[by_confluence] += np.arange(len(by_confluence)) - np.searchsorted(sorted_joins, sorted_joins)
    passed = np.zeros(len(below), np.int64)
    np.maximum.at(passed, joins[1:] + 1, label[1:])
    floor = line.astype(np.int64) * _LABEL_RANGE
    return label, (np.maximum.accumulate(passed + floor) - floor).astype(np.int32)


def _strahler_order(below: np.ndarray, end: np.ndarray) -> np.ndarray:
    order = np.zeros(len(below), np.int8)
    reached = np.ones(len(below), bool)
    while reached.any():
        order += reached
        reached = _count_upstream(np.bincount(below[1:][reached[1:]], minlength=len(below)) > 1, end) > 0
    return order
