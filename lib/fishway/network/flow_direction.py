"""Which way each line flows. `first` and `last` are the nodes at its first and last vertex."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fishway.network import flow_graph
from fishway.table import Column, Index, Mask, first_rows, marked

AS_DRAWN, UNKNOWN, AGAINST = 1, 0, -1
BY_PUBLISHER, BY_OUTLET, BY_ELEVATION, BY_DRAWING = range(4)

# What it costs to turn a line against each kind of evidence. The longest way round costs less than any.
_AGAINST_DRAWING, _AGAINST_SLOPE, _AGAINST_PUBLISHER = 2, 20, 2000
_CONSISTENT_SHARE = 0.9
_PLAIN_DROP_M = 10  # a line that falls this far to a loose end leaves the network there
_TIE_M = 0.001


@dataclass(frozen=True)
class Evidence:
    """What is known of the flow."""

    published: Column  # for each line: AS_DRAWN, AGAINST or UNKNOWN
    outlets: Index  # nodes
    elevation_m: Column  # for each node; NaN where it is not known
    noise_m: float = 0  # smaller differences of elevation prove nothing


@dataclass(frozen=True)
class Flow:
    """Each line's direction, and how it was found."""

    upper: Index
    lower: Index
    is_as_drawn: Mask
    basis: Column  # BY_PUBLISHER, BY_OUTLET, BY_ELEVATION or BY_DRAWING
    usual: int  # AS_DRAWN or AGAINST: how most of the lines were drawn
    broke_cycle: Mask  # the lines that were turned to end a cycle


def find_flow(first: Index, last: Index, length_m: Column, evidence: Evidence) -> Flow:
    """Direct the lines so that every one drains to an outlet, with no cycle.

    Each connected piece follows its publisher; else flows to the outlets in it; else to its lowest point;
    else as drawn. Flat, noisy and braided lines go whichever way turns the fewest against the evidence.
    No line may start and end at one node.
    """
    piece = flow_graph.pieces(first, last)
    basis = _basis(piece, first, evidence)
    drop = np.nan_to_num(evidence.elevation_m[first] - evidence.elevation_m[last])
    drop[np.abs(drop) <= evidence.noise_m] = 0
    usual, is_consistent = _usual_drawing(first, last, length_m, drop, evidence)

    is_published = evidence.published != UNKNOWN
    is_taken_as_given = np.isin(basis, (BY_PUBLISHER, BY_DRAWING))
    by_drawing = np.where(is_consistent | is_taken_as_given[first], usual, UNKNOWN)
    preferred = np.select([is_published, drop != 0], [evidence.published, np.sign(drop)], by_drawing)
    firmness = np.select([is_published, drop != 0], [_AGAINST_PUBLISHER, _AGAINST_SLOPE], _AGAINST_DRAWING)
    may_turn = is_taken_as_given[first] & ~is_published
    preferred[_damming(*_ends(first, last, preferred >= 0), may_turn)] *= -1

    is_root = _terminals(*_ends(first, last, preferred >= 0)) & is_taken_as_given
    is_root |= _low_ends(first, last, piece, evidence, usual * is_consistent) & (basis == BY_ELEVATION)
    is_root[evidence.outlets] = True
    pull = preferred * firmness
    # An end that only undirected lines lead to is no outlet, if those lines can drain to a real one.
    is_sure = marked(len(piece), _ends(first, last, preferred >= 0)[1][is_published]) & is_root
    is_sure[evidence.outlets] = True
    if (is_doubtful := is_root & ~is_sure & (basis == BY_PUBLISHER)).any() and is_sure.any():
        cost = _ways_out(first, last, length_m, np.flatnonzero(is_sure), pull)[1]
        is_root &= ~is_doubtful | (cost >= _AGAINST_PUBLISHER)
    forced, cost = _ways_out(first, last, length_m, np.flatnonzero(is_root), pull)
    rank = np.argsort(np.argsort(cost, kind="stable"))
    toward_root = rank[first] > rank[last]
    is_as_drawn = np.where(forced | (preferred == UNKNOWN), toward_root, preferred == AS_DRAWN)

    broke_cycle = np.zeros(len(first), dtype=bool)
    # Doubtful lines go first. Each turn is toward a root, so this ends.
    while (astray := _in_cycle(first, last, is_as_drawn) & (is_as_drawn != toward_root)).any():
        turned = astray & ~is_published if (astray & ~is_published).any() else astray
        is_as_drawn ^= turned
        broke_cycle |= turned
    return Flow(*_ends(first, last, is_as_drawn), is_as_drawn, basis[first], usual, broke_cycle)


def _ends(first: Index, last: Index, is_as_drawn: Mask) -> tuple[Index, Index]:
    return np.where(is_as_drawn, first, last), np.where(is_as_drawn, last, first)


def _in_cycle(first: Index, last: Index, is_as_drawn: Mask) -> Mask:
    cycle = flow_graph.cycles(*_ends(first, last, is_as_drawn))
    return cycle[first] == cycle[last]


def _basis(piece: Index, first: Index, evidence: Evidence) -> Column:
    """For each node, the best evidence that its piece has."""
    lowest, highest = np.full(piece.max() + 1, np.nan), np.full(piece.max() + 1, np.nan)
    np.fmin.at(lowest, piece, evidence.elevation_m)
    np.fmax.at(highest, piece, evidence.elevation_m)
    basis = np.where(highest - lowest > evidence.noise_m, BY_ELEVATION, BY_DRAWING)
    basis[piece[evidence.outlets]] = BY_OUTLET
    basis[piece[first[evidence.published != UNKNOWN]]] = BY_PUBLISHER
    return basis[piece]


def _usual_drawing(
    first: Index, last: Index, length_m: Column, drop: Column, evidence: Evidence
) -> tuple[int, bool]:
    """Whether most lines are drawn with the flow or against it, and whether nearly all are."""
    if evidence.published.any():
        return AS_DRAWN, True
    votes = drop
    if len(evidence.outlets):
        is_way_out, cost = _ways_out(first, last, length_m, evidence.outlets, np.zeros(len(first)))
        votes = np.where(cost[first] > cost[last], 1, -1) * is_way_out
    if votes.any():
        share = votes[votes > 0].sum() / np.abs(votes).sum()
        return AS_DRAWN if share >= 0.5 else AGAINST, bool(max(share, 1 - share) >= _CONSISTENT_SHARE)
    # Rivers gather. Lines with far more ends than beginnings were drawn from the mouth up.
    ends, beginnings = flow_graph.sinks(first, last).sum(), flow_graph.sinks(last, first).sum()
    return AGAINST if ends > 2 * beginnings > 0 else AS_DRAWN, True


def _damming(upper: Index, lower: Index, may_turn: Mask) -> Mask:
    """Lines drawn backward in mid-river: each runs from a fork to a junction that has no way out."""
    count = flow_graph.node_count(upper, lower)
    inflows, outflows = np.bincount(lower, minlength=count), np.bincount(upper, minlength=count)
    suspects = np.flatnonzero(
        may_turn & (outflows[lower] == 0) & (inflows[lower] > 1) & (outflows[upper] > 1)
    )
    if not len(suspects):
        return marked(len(upper), suspects)
    suspects = suspects[first_rows(lower[suspects])]
    is_turned = marked(len(upper), suspects[first_rows(upper[suspects])])
    return is_turned & ~_in_cycle(upper, lower, ~is_turned)


def _terminals(upper: Index, lower: Index) -> Mask:
    """The sinks, and one node of each cycle that has no way out."""
    cycle = flow_graph.cycles(upper, lower)
    has_way_out = marked(len(cycle), cycle[upper[cycle[upper] != cycle[lower]]])
    return marked(len(cycle), first_rows(cycle)) & ~has_way_out[cycle]


def _low_ends(first: Index, last: Index, piece: Index, evidence: Evidence, drawing: int) -> Mask:
    """The lowest node of each piece, and its other mouths: the loose ends that water plainly runs down to."""
    elevation, noise = evidence.elevation_m, evidence.noise_m
    is_loose = np.bincount(np.concatenate([first, last])) == 1
    is_drawn_end = flow_graph.sinks(*_ends(first, last, np.full(len(first), drawing >= 0))) & bool(drawing)
    # Of nodes that are about as low, the mouth is the one that looks like a mouth.
    score = elevation - (noise + _TIE_M) * (is_loose + 2 * is_drawn_end)
    ranked = np.lexsort((np.nan_to_num(score, nan=np.inf), piece))
    lowest = ranked[first_rows(piece[ranked])]
    above_lowest = elevation - elevation[lowest][piece]

    fall = np.full(len(piece), np.nan)
    fall[last] = elevation[first] - elevation[last]
    fall[first[is_loose[first]]] = (elevation[last] - elevation[first])[is_loose[first]]
    signs = (
        is_drawn_end.astype(int) + (fall > noise) + (above_lowest <= noise) + (fall > noise + _PLAIN_DROP_M)
    )
    return marked(len(piece), lowest) | (is_loose & (signs >= 2))


def _ways_out(first: Index, last: Index, length_m: Column, roots: Index, pull: Column) -> tuple[Mask, Column]:
    """The lines on each node's cheapest way to a root, and what that way costs each node.

    `pull` is the cost of flowing against the drawing or, where it is negative, of flowing with it.
    """
    from scipy.sparse import csgraph, csr_array

    count = flow_graph.node_count(first, last)
    distance = length_m / length_m.sum() + 0.1 / len(first)
    cost = np.concatenate([distance + np.maximum(-pull, 0), distance + np.maximum(pull, 0)])
    # The search climbs from the roots. Of several lines between two nodes it takes the cheapest.
    start, end = np.concatenate([last, first]), np.concatenate([first, last])
    arcs = np.argsort(cost, kind="stable")
    arcs = arcs[first_rows(start[arcs], end[arcs])]
    places = (start[arcs].astype(np.int32), end[arcs].astype(np.int32))
    graph: Any = csr_array((cost[arcs], places), shape=(count, count))
    total, came_from, _ = csgraph.dijkstra(graph, indices=roots, min_only=True, return_predecessors=True)
    taken = arcs[came_from[end[arcs]] == start[arcs]]
    return marked(len(first), taken % len(first)), total
