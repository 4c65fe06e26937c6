"""Lines that meet, given shared nodes: at their ends, and where one ends on the middle of another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from fishway.network import flow_graph, proximity
from fishway.network.lines import Lines, M
from fishway.table import Column, Index, Table, concat, expand, starts_run

SAME_POINT_M = 0.01
_CUTS_APART_M = 0.1
_LINES_AT_ONCE = 50_000


@dataclass(frozen=True)
class Noded:
    """Stretches of drawn lines, each between two nodes. M on the drawn lines is metres from their starts."""

    drawn: Lines
    stretches: Table  # part (a row of `drawn`), start_m, end_m, first and last (nodes, from 0)

    @property
    def length_m(self) -> Column:
        return self.stretches.end_m - self.stretches.start_m

    def places(self, rows: Index, share: Column | float) -> Column:
        """The x, y, z and m at a `share` of the way along these stretches."""
        some = self.stretches.take(rows)
        return self.drawn.at(some.part, some.start_m + (some.end_m - some.start_m) * share)

    def node_places(self) -> Column:
        """The x and y of each node."""
        places = np.zeros((flow_graph.node_count(self.stretches.first, self.stretches.last), 2))
        for nodes, share in ((self.stretches.first, 0), (self.stretches.last, 1)):
            places[nodes] = self.places(np.arange(len(nodes)), share)[:, :2]
        return places

    def batches(self) -> Iterator[tuple[int, Lines]]:
        """The stretches' geometry, some at a time, with the row of the first."""
        for start in range(0, len(self.stretches), _LINES_AT_ONCE):
            some = self.stretches.take(np.arange(start, min(start + _LINES_AT_ONCE, len(self.stretches))))
            yield start, self.drawn.pieces(some.part, some.start_m, some.end_m)


def end_nodes(lines: Lines) -> tuple[Index, Index]:
    """Nodes for the first and last vertex of each line, shared by ends that are in one place."""
    from scipy.spatial import KDTree

    ends = np.concatenate([lines.first[:, :2], lines.last[:, :2]])
    order = np.lexsort(ends.T)
    is_new = starts_run(*ends[order].T)
    distinct = ends[order[is_new]]
    place = np.empty(len(ends), dtype=np.int64)
    place[order] = np.cumsum(is_new) - 1
    pairs = KDTree(distinct, balanced_tree=False).query_pairs(SAME_POINT_M, output_type="ndarray")
    nodes = flow_graph.pieces(pairs[:, 0], pairs[:, 1], len(distinct))[place]
    return nodes[: len(lines)], nodes[len(lines) :]


def renumbered(stretches: Table, same: tuple[Index, Index] | None = None) -> Table:
    """The stretches with their nodes counted from 0 with no gaps, after making each pair in `same` one node."""
    ends = np.concatenate([stretches.first, stretches.last])
    if same is not None:
        ends = flow_graph.pieces(*same, ends.max() + 1)[ends]
    first, last = np.unique(ends, return_inverse=True)[1].reshape(2, -1)
    return stretches.assign(first=first, last=last)


def in_batches(lines: Lines) -> Iterator[tuple[int, Lines]]:
    """The lines, some at a time, with the row of the first. They share the memory of the whole."""
    for start in range(0, len(lines), _LINES_AT_ONCE):
        offsets = lines.offsets[start : start + _LINES_AT_ONCE + 1]
        yield start, Lines(lines.vertices[offsets[0] : offsets[-1]], offsets - offsets[0], lines.srid)


def passing_points(batches: Iterable[tuple[int, Lines]], xy: Column, distance_m: float) -> Table:
    """Each line that passes within `distance_m` of each point.

    Returns:
        Rows of point, stretch (the line's row), apart_m, and the measure at which the line is nearest.
    """
    points = proximity.points(xy)
    tree, found = shapely.STRtree(points), []
    for start, lines in batches:
        low = np.minimum.reduceat(lines.vertices[:, :2], lines.offsets[:-1]) - distance_m
        high = np.maximum.reduceat(lines.vertices[:, :2], lines.offsets[:-1]) + distance_m
        line, point = tree.query(shapely.box(*low.T, *high.T))
        shapes = proximity.line_shapes(lines)[line]
        apart = shapely.distance(shapes, points[point])
        is_near = apart <= distance_m
        line, point = line[is_near], point[is_near]
        share = proximity.fractions_along(shapes[is_near], points[point])
        measure = lines.first[line, M] + share * (lines.last[line, M] - lines.first[line, M])
        found.append(Table(point=point, stretch=start + line, apart_m=apart[is_near], measure=measure))
    return concat(*found)


def passing_near(noded: Noded, nodes: Index, distance_m: float) -> Table:
    """Like `passing_points`, nearest first, for nodes and the stretches that do not end at them. Adds node, x and y."""
    places = noded.node_places()[nodes]
    near = passing_points(noded.batches(), places, distance_m)
    near = near.assign(node=nodes[near.point], x=places[near.point, 0], y=places[near.point, 1])
    is_own = (noded.stretches.first[near.stretch] == near.node) | (
        noded.stretches.last[near.stretch] == near.node
    )
    return near.take(~is_own).sort("apart_m", "node", "stretch")


def joined(noded: Noded, joins: Table) -> Noded:
    """Join each row's node to its stretch at its measure, cutting the stretch unless that is at an end."""
    if not len(joins):
        return noded
    old = noded.stretches
    joins = joins.sort("stretch", "measure")
    at_first = joins.measure - old.start_m[joins.stretch] < _CUTS_APART_M
    at_last = old.end_m[joins.stretch] - joins.measure < _CUTS_APART_M
    inside = joins.take(~at_first & ~at_last)
    is_new = starts_run(inside.stretch) | (np.diff(inside.measure, prepend=-np.inf) >= _CUTS_APART_M)
    cuts = inside.take(is_new)

    partner = np.where(at_first, old.first[joins.stretch], old.last[joins.stretch])
    partner[~at_first & ~at_last] = cuts.node[np.cumsum(is_new) - 1]
    counts = np.bincount(cuts.stretch, minlength=len(old))
    source, place = expand(np.zeros(len(old), dtype=np.int64), counts + 1)
    new = {name: column[source] for name, column in old.columns.items()}
    after_cut, before_cut = place > 0, place < counts[source]
    new["start_m"][after_cut], new["first"][after_cut] = cuts.measure, cuts.node
    new["end_m"][before_cut], new["last"][before_cut] = cuts.measure, cuts.node
    return Noded(noded.drawn, renumbered(Table(**new), (joins.node, partner)))


def without_rings(joins: Table, group_of_node: Index, group_of_stretch: Index) -> Table:
    """Of joins, the best first, those that link two groups that no better join has linked."""
    leader: dict[int, int] = {}

    def lead(group: int) -> int:
        while group in leader:
            leader[group] = leader.get(leader[group], leader[group])
            group = leader[group]
        return group

    kept, moved = [], set()
    ends = (joins.node, group_of_node[joins.node], group_of_stretch[joins.stretch])
    for row, (node, own, other) in enumerate(zip(*(each.tolist() for each in ends), strict=True)):
        if node not in moved and lead(own) != lead(other):
            leader[lead(own)] = lead(other)
            kept.append(row)
            moved.add(node)
    return joins.take(np.array(kept, dtype=np.int64))
