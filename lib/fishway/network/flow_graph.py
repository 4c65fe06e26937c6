"""Lines as a graph. `upper` and `lower` are the nodes that each line flows from and to, counted from 0."""

from typing import Any

import numpy as np

from fishway.table import Column, Index, Mask, first_rows


def node_count(upper: Index, lower: Index) -> int:
    return int(max(upper.max(initial=-1), lower.max(initial=-1))) + 1


def _components(upper: Index, lower: Index, count: int, connection: str) -> Index:
    from scipy.sparse import csgraph, csr_array

    graph: Any = csr_array((np.ones(len(upper), dtype=bool), (upper, lower)), shape=(count, count))
    return csgraph.connected_components(graph, connection=connection)[1].astype(np.int64)


def pieces(upper: Index, lower: Index, count: int = 0) -> Index:
    """For each of at least `count` nodes, a number shared by all that it is joined to, in either direction."""
    return _components(upper, lower, max(count, node_count(upper, lower)), "weak")


def cycles(upper: Index, lower: Index) -> Index:
    """For each node, a number shared by all the nodes that its water reaches and comes back from."""
    return _components(upper, lower, node_count(upper, lower), "strong")


def sinks(upper: Index, lower: Index) -> Mask:
    """The nodes that water enters and does not leave."""
    count = node_count(upper, lower)
    return (np.bincount(lower, minlength=count) > 0) & (np.bincount(upper, minlength=count) == 0)


def flow_order(upper: Index, lower: Index) -> Index:
    """The lines, each after all those above it. A ValueError if water runs in a cycle."""
    count = node_count(upper, lower)
    by_node = np.argsort(upper, kind="stable")
    starts = np.searchsorted(upper[by_node], np.arange(count + 1)).tolist()
    inflows = np.bincount(lower, minlength=count)
    order = np.flatnonzero(inflows[upper] == 0).tolist()
    waiting, outflows, ends = inflows.tolist(), by_node.tolist(), lower.tolist()
    for line in order:  # which grows as nodes come free
        node = ends[line]
        waiting[node] -= 1
        if not waiting[node]:
            order += outflows[starts[node] : starts[node + 1]]
    if len(order) < len(upper):
        raise ValueError("the lines flow in a cycle")
    return np.array(order, dtype=np.int64)


def next_below(upper: Index, lower: Index, is_main: Mask) -> Index:
    """For each line, the main line out of its lower node, or -1 at an outlet."""
    outflow = np.full(node_count(upper, lower), -1)
    outflow[upper[is_main]] = np.flatnonzero(is_main)
    return outflow[lower]


def summed_down(order: Index, below: Index, values: Column) -> Column:
    """Each line's value, plus those of the lines whose main flow passes through it."""
    totals, receivers = [*values.tolist(), 0], below.tolist()  # outlets add to the spare last place
    for line in order.tolist():
        totals[receivers[line]] += totals[line]
    return np.array(totals[:-1])


def summed_up(order: Index, below: Index, values: Column) -> Column:
    """The sum of the values of the lines below each line, along the main flow."""
    totals, own, receivers = [0] * (len(order) + 1), [*values.tolist(), 0], below.tolist()
    for line in order[::-1].tolist():
        totals[line] = totals[receivers[line]] + own[receivers[line]]
    return np.array(totals[:-1], dtype=values.dtype)


def last_lines(order: Index, below: Index) -> Index:
    """For each line, the line at which following `below` ends."""
    ends, receivers = list(range(len(order))), below.tolist()
    for line in order[::-1].tolist():
        if receivers[line] >= 0:
            ends[line] = ends[receivers[line]]
    return np.array(ends, dtype=np.int64)


def upstream_totals(upper: Index, lower: Index, order: Index, values: list[Column]) -> list[Column]:
    """Sum each of `values` over a line and the set of lines above it, through every arm of a braid.

    Adding up the lines just above would count twice whatever lies above a braid. So values travel down one
    arm only, and a node on another arm adds the totals of the forks that its own total lacks.
    """
    count = node_count(upper, lower)
    is_main = np.zeros(len(upper), dtype=bool)
    is_main[first_rows(upper)] = True
    below = next_below(upper, lower, is_main)
    nodes, forks = _forks_lacking(upper, lower, order, is_main, below)
    totals = []
    for value in values:
        at_node = np.bincount(lower, summed_down(order, below, value), minlength=count)
        at_node = at_node + np.bincount(nodes, at_node[forks], minlength=count)
        totals.append(value + at_node[upper])
    return totals


def _forks_lacking(
    upper: Index, lower: Index, order: Index, is_main: Mask, below: Index
) -> tuple[Index, Index]:
    """Pairs of a node and a fork above it whose main flow misses that node, and every other such fork."""
    if is_main.all():
        return np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64)
    start, stop = _spans(upper, lower, order, below)
    lacking: dict[int, list[int]] = {}
    for above, node, is_own in zip(*(each[order].tolist() for each in (upper, lower, is_main)), strict=True):
        if is_own and above not in lacking:
            continue
        arriving = [*lacking.get(node, ()), *lacking.get(above, ()), *([] if is_own else [above])]
        kept, covered_to = [], -1
        for fork in sorted(arriving, key=lambda fork: (start[fork], -stop[fork])):
            is_counted = start[node] <= start[fork] < stop[node] or start[fork] < covered_to
            if not is_counted and stop[fork] > start[fork]:
                kept.append(fork)
                covered_to = stop[fork]
        if kept:
            lacking[node] = kept
    nodes = np.repeat(np.array(list(lacking), dtype=np.int64), [len(forks) for forks in lacking.values()])
    return nodes, np.array([fork for forks in lacking.values() for fork in forks], dtype=np.int64)


def _spans(upper: Index, lower: Index, order: Index, below: Index) -> tuple[list[int], list[int]]:
    """Number the lines so that those whose main flow passes through a node run from its start to its stop."""
    count = node_count(upper, lower)
    sizes = summed_down(order, below, np.ones(len(order), dtype=np.int64))
    node_size = np.bincount(lower, sizes, minlength=count).astype(np.int64)
    outlet_size = node_size * sinks(upper, lower)
    free = (np.cumsum(outlet_size) - outlet_size).tolist()
    has_main_inflow = sizes > 1
    upward = (each[order[::-1]].tolist() for each in (upper, lower, sizes, has_main_inflow))
    for above, node, size, goes_on in zip(*upward, strict=True):
        if goes_on:
            free[above] = free[node] + 1
        free[node] += size
    return (np.array(free) - node_size).tolist(), free


def main_outflows(upper: Index, lower: Index, order: Index, length_m: Column, is_minor: Mask) -> Mask:
    """Whether each line is the main way out of its upper node.

    It is the one that is not minor; then the one that leads to the outlet with most stream above it, so that
    no river ends in a ditch; then the shortest way there.
    """
    count = node_count(upper, lower)
    if np.bincount(upper).max() == 1:
        return np.ones(len(upper), dtype=bool)
    outlet_size = np.zeros(count)
    np.maximum.at(outlet_size, lower, upstream_totals(upper, lower, order, [length_m])[0])
    best: dict[int, tuple[bool, float, float, int]] = {}
    upward = order[::-1]
    columns = (each[upward].tolist() for each in (upper, lower, length_m, is_minor))
    for line, above, node, length, minor in zip(upward.tolist(), *columns, strict=True):
        _, smallness, distance, _ = best.get(node) or (False, -float(outlet_size[node]), 0.0, -1)
        way = (minor, smallness, distance + length, line)
        if above not in best or way < best[above]:
            best[above] = way
    is_main = np.zeros(len(upper), dtype=bool)
    is_main[[way[-1] for way in best.values()]] = True
    return is_main
