"""Grow a drainage pattern on a triangular lattice, whose edges cannot cross.

A few nodes are joined to an outlet. The lattice is then halved again and again, and each time the land
erodes a little, so that rivers wander and branch at every scale.
"""

import numpy as np
from numpy.random import Generator

_STEPS = np.array([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)], np.int32)  # anticlockwise
_TO_PLANE = np.array([(1, 0), (0.5, 3**0.5 / 2)])
_FIRST_NODES_MAX = 48
_EROSION_ROUNDS = 3


def grow(nodes: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """About `nodes` points, one unit apart, and the index of the point below each.

    Point 0 is the outlet, on the western edge, and is its own `below`.
    """
    halvings = 0
    while nodes / 4**halvings > _FIRST_NODES_MAX:
        halvings += 1
    cells, below = _first_nodes(round(nodes / 4**halvings))
    for halvings_left in range(halvings, -1, -1):
        neighbours = _neighbours(cells)
        for _ in range(_EROSION_ROUNDS):
            below = _erode(below, neighbours, rng)
        if halvings_left:
            _meander(below, neighbours, rng)
            cells, below = _halve(cells, below, neighbours, rng)
    return cells @ _TO_PLANE, below


def catchment_sizes(below: np.ndarray) -> np.ndarray:
    """How many nodes drain through each, itself included."""
    sizes = np.ones(len(below))
    while True:
        # Each round doubles the distance that counts have travelled. The outlet absorbs the overshoot.
        sizes += np.bincount(below, sizes, len(below))
        if not (below := below[below]).any():
            sizes[0] = len(below)
            return sizes.astype(np.int32)


def sum_to_outlet(below: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of `values` from each node down to, but not including, the outlet."""
    sums = values.copy()
    sums[0] = 0
    while below.any():
        sums += sums[below]
        below = below[below]
    return sums


def _first_nodes(count: int) -> tuple[np.ndarray, np.ndarray]:
    """A disc that touches the outlet, each node draining straight towards it."""
    cells = np.mgrid[-12:13, -12:13].reshape(2, -1).T.astype(np.int32)
    x, y = (cells @ _TO_PLANE).T
    diameter = np.divide(x**2 + 1.2 * y**2, x, out=np.full(len(x), np.inf), where=x > 0)
    diameter[(x == 0) & (y == 0)] = 0
    cells = cells[np.argsort(diameter, kind="stable")[:count]]
    neighbours = _neighbours(cells)
    distance = np.append(np.hypot(*(cells @ _TO_PLANE).T), np.inf)
    below = neighbours[distance[neighbours].argmin(0), np.arange(count)]
    below[0] = 0
    return cells, below


def _neighbours(cells: np.ndarray) -> np.ndarray:
    """The index of each node's six neighbours, or -1."""
    q, r = (cells - cells.min(0) + 1).T
    index = np.full((q.max() + 2, r.max() + 2), -1, np.int32)
    index[q, r] = np.arange(len(cells))
    return np.stack([index[q + dq, r + dr] for dq, dr in _STEPS])


def _erode(below: np.ndarray, neighbours: np.ndarray, rng: Generator) -> np.ndarray:
    """Larger rivers cut gentler slopes; then water takes the steepest way down."""
    slope = rng.uniform(0.5, 1.5, len(below)) / np.sqrt(catchment_sizes(below))
    height = np.append(sum_to_outlet(below, slope), np.inf)
    steepest, below = np.zeros(len(below)), below.copy()
    for neighbour in neighbours:
        drop = (height[:-1] - height[neighbour]) * rng.uniform(0.4, 1, len(below))
        np.copyto(below, neighbour, where=drop > steepest)
        np.maximum(steepest, drop, out=steepest)
    return below


def _meander(below: np.ndarray, neighbours: np.ndarray, rng: Generator) -> None:
    """Send some streams round by a source beside them. Halving alone would leave large rivers straight."""
    is_source = np.bincount(below, minlength=len(below)) == 0
    nodes = np.flatnonzero(~is_source & (rng.random(len(below)) < 0.6))
    nodes = nodes[nodes > 0]
    heading = (neighbours[:, nodes] == below[nodes]).argmax(0)
    beside = neighbours[(heading + rng.choice([-1, 1], len(nodes))) % 6, nodes]
    is_free = (beside >= 0) & is_source[beside]
    beside, first = np.unique(beside[is_free], return_index=True)
    nodes = nodes[is_free][first]
    below[beside] = below[nodes]
    below[nodes] = beside


def _halve(
    cells: np.ndarray, below: np.ndarray, neighbours: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Put a node in the middle of every edge, and of half the edges that leave the rim."""
    all_cells, all_below = [cells * 2], [below.copy()]
    count = len(cells)
    for side, (step, neighbour) in enumerate(zip(_STEPS, neighbours, strict=True)):
        is_rim = neighbour < 0
        is_inland = (cells * 2 + step) @ _TO_PLANE[:, 0] > 0
        kept_rim = is_rim & is_inland & (rng.random(len(cells)) < 0.5)
        near = np.flatnonzero(kept_rim | (~is_rim & (side < 3)))
        far = np.where(is_rim[near], near, neighbour[near])
        middle = count + np.arange(len(near))
        flows_out, flows_in = (below[near] == far) & (near != far), (below[far] == near) & (near != far)
        all_below[0][near[flows_out]] = middle[flows_out]
        all_below[0][far[flows_in]] = middle[flows_in]
        to_far = flows_out | (~flows_in & (rng.random(len(near)) < 0.5))
        all_cells.append(cells[near] * 2 + step)
        all_below.append(np.where(to_far, far, near).astype(np.int32))
        count += len(near)
    return np.concatenate(all_cells), np.concatenate(all_below)
