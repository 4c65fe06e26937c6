"""Elevations from a DEM, made to fall all the way down a river."""

import numpy as np

from fishway.network.flow_graph import node_count
from fishway.table import Column, Index


def falling_profile(elevation_m: Column, offsets: Index, upper: Index, lower: Index, order: Index) -> Column:
    """The mean of the highest elevation so far going up the network, and the lowest so far going down.

    Args:
        elevation_m: Of each vertex, NaN where it is not known. A line's vertices run from its lower end up.
        offsets: Line i has the vertices offsets[i] to offsets[i + 1].
        order: The lines, each after all those above it.
    """
    filled = _highest_so_far(elevation_m, offsets, lower, upper, order[::-1])
    backward = offsets[-1] - offsets[::-1]
    lines_backward = len(order) - 1 - order
    carved = -_highest_so_far(-elevation_m[::-1], backward, upper[::-1], lower[::-1], lines_backward)[::-1]
    return np.where(np.isnan(elevation_m), np.nan, (filled + carved) / 2)


def _highest_so_far(values: Column, offsets: Index, start: Index, end: Index, order: Index) -> Column:
    """Walk each line from its `start` node to its `end` node, in `order`."""
    floor = np.nanmin(values)
    above_floor = np.nan_to_num(values - floor)
    at_node = [0.0] * node_count(start, end)
    highest = np.maximum.reduceat(above_floor, offsets[:-1])
    for source, target, own in zip(*(each[order].tolist() for each in (start, end, highest)), strict=True):
        at_node[target] = max(at_node[target], at_node[source], own)
    above_floor[offsets[:-1]] = np.maximum(above_floor[offsets[:-1]], np.array(at_node)[start])
    above_floor[offsets[1:] - 1] = np.array(at_node)[end]  # so that lines meet at one height
    # Lifting each line above the one before lets one pass serve them all.
    lift = np.repeat(np.arange(len(start)) * (highest.max() + 1), np.diff(offsets))
    return np.maximum.accumulate(above_floor + lift) - lift + floor
