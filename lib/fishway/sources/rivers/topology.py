"""From the user's lines to stretches that meet at nodes and flow one way, with every repair noted."""

import logging
from dataclasses import dataclass

import numpy as np

from fishway.errors import UsageError
from fishway.network import flow_graph, noding
from fishway.network.flow_direction import (
    AGAINST,
    AS_DRAWN,
    BY_DRAWING,
    BY_OUTLET,
    UNKNOWN,
    Evidence,
    Flow,
    find_flow,
)
from fishway.network.lines import M, Z
from fishway.network.noding import Noded
from fishway.sources.rivers.import_options import ImportOptions
from fishway.sources.rivers.line_files import UserLines, from_degrees
from fishway.sources.rivers.repairs import Repairs
from fishway.table import Column, Index, Mask, Table, first_rows, is_null, marked

log = logging.getLogger(__name__)

_LINES_TO_A_MOUTH = 20  # no delta has more mouths than this gives
_TOUCHING_M = 0.1
_OUTLET_REACH_M = 5000
_DEM_NOISE_M = 5


@dataclass
class Mender:
    """Works on one import's lines. `reaches` has a row for each; its `left_out` is filled in here."""

    lines: UserLines
    reaches: Table
    options: ImportOptions
    repairs: Repairs

    def mended(self) -> tuple[Noded, Flow]:
        """The stretches, each with its `row` of the user's lines, and their flow."""
        noded = self._noded()
        if not self.lines.convention.has_unique_ids:
            noded = self._without_duplicates(noded)
        if not self.lines.convention.is_noded:
            noded = self._with_junctions(noded)
        noded = self._with_loops_opened(noded)
        flow = self._flow(noded)
        if not self.lines.convention.is_noded and len(joins := self._near_misses(noded, flow)):
            self._note_joins("near miss", noded, joins)
            noded = self._with_loops_opened(noding.joined(noded, joins))
            flow = self._flow(noded)
        published = self.reaches.published_flow[noded.stretches.row]
        expected = np.where(published == UNKNOWN, flow.usual, published)
        is_turned = np.where(flow.is_as_drawn, AS_DRAWN, AGAINST) != expected
        self.note("turned", noded, is_turned & ~flow.broke_cycle)
        self.note("cycle", noded, flow.broke_cycle)
        _warn_if_drawn_either_way(flow)
        return noded, flow

    def note(self, repair: str, noded: Noded, is_repaired: Mask, share: Column | float = 0.5) -> None:
        """Record a repair to some stretches, once for each of the user's lines."""
        rows = np.flatnonzero(is_repaired)
        rows = rows[first_rows(noded.stretches.row[rows])]
        places = noded.places(rows, share[rows] if isinstance(share, np.ndarray) else share)
        self.repairs.add(repair, self.reaches.source_id[noded.stretches.row[rows]], places)

    def _note_joins(self, repair: str, noded: Noded, joins: Table) -> None:
        ids = self.reaches.source_id[noded.stretches.row[joins.stretch]]
        self.repairs.add(repair, ids, np.column_stack([joins.x, joins.y]), joins.apart_m)

    def _noded(self) -> Noded:
        parts, row = self.lines.parts, self.lines.row_of_part
        first, last = self._nodes()
        whole = Table(
            part=np.arange(len(parts)), row=row, start_m=0.0, end_m=parts.last[:, M], first=first, last=last
        )
        reason = self.reaches.left_out[row]
        for each in sorted(set(reason.tolist()) - {None}):
            self.note(each, Noded(parts, whole), reason == each)
        is_short = is_null(reason) & (whole.end_m < noding.SAME_POINT_M)
        kept = whole.take(is_null(reason) & ~is_short)
        if not len(kept):
            raise UsageError(f"{self.lines.columns.label} holds no line that is a stream.")

        is_lost = is_null(self.reaches.left_out) & ~marked(len(self.reaches), kept.row)
        self.reaches.left_out[is_lost] = "no line"
        self.note("no line", Noded(parts, whole), is_lost[row])
        self.repairs.add("no line", self.reaches.source_id[is_lost & ~marked(len(self.reaches), row)])
        return Noded(parts, noding.renumbered(kept, (first[is_short], last[is_short])))

    def _nodes(self) -> tuple[Index, Index]:
        """The publisher's nodes, or else those of the lines' ends."""
        given = np.array([self.reaches.first_node, self.reaches.last_node])
        has_nodes = ~np.isnan(given).any(axis=0)
        numbers = np.zeros(given.shape, dtype=np.int64)
        numbers[:, has_nodes] = np.unique(given[:, has_nodes], return_inverse=True)[1].reshape(2, -1)
        # A reach with no geometry still passes its water on.
        is_bare = has_nodes & is_null(self.reaches.left_out) & ~marked(len(has_nodes), self.lines.row_of_part)
        numbers = flow_graph.pieces(numbers[0, is_bare], numbers[1, is_bare], numbers.max() + 1)[numbers]
        nodes, is_given = numbers[:, self.lines.row_of_part], has_nodes[self.lines.row_of_part]
        if not is_given.all():
            by_place = np.array(noding.end_nodes(self.lines.parts))
            node_at = np.arange(by_place.max() + 1) + numbers.max() + 1
            is_stream = is_given & is_null(self.reaches.left_out)[self.lines.row_of_part]
            node_at[by_place[:, is_stream]] = nodes[:, is_stream]
            nodes = np.where(is_given, nodes, node_at[by_place])
        return nodes[0], nodes[1]

    def _without_duplicates(self, noded: Noded) -> Noded:
        """Two arms between the same nodes differ in their middles, even if they are as long as each other."""
        lines = noded.stretches
        middle = np.rint(noded.places(np.arange(len(lines)), 0.5)[:, :2] / _TOUCHING_M).astype(np.int64)
        ends = np.sort([lines.first, lines.last], axis=0)
        is_kept = marked(len(lines), first_rows(ends[0], ends[1], middle[:, 0], middle[:, 1]))
        self.note("duplicate", noded, ~is_kept)
        self.reaches.left_out[np.setdiff1d(lines.row[~is_kept], lines.row[is_kept])] = "duplicate"
        return Noded(noded.drawn, lines.take(is_kept))

    def _with_junctions(self, noded: Noded) -> Noded:
        """Join each loose end to the line that it lies on. Lines that only cross, as a canal may, stay apart."""
        first, last = noded.stretches.first, noded.stretches.last
        degree, piece = np.bincount(np.concatenate([first, last])), flow_graph.pieces(first, last)
        is_one_piece = not piece.any()
        nodes = np.flatnonzero(
            (degree == 1) if is_one_piece else (degree != 2) | self._is_meeting(noded, degree)
        )
        touches = noding.passing_near(noded, nodes, _TOUCHING_M)
        is_loose = degree[touches.node] == 1
        joins = touches.take(is_loose | (piece[touches.node] != piece[first[touches.stretch]])).distinct(
            "node"
        )
        self._note_joins("junction", noded, joins)
        if not len(joins):
            return noded
        # A line that was drawn over part of another is the same as one of its stretches.
        return self._without_duplicates(noding.joined(noded, joins))

    @staticmethod
    def _is_meeting(noded: Noded, degree: Index) -> Mask:
        """Nodes of two lines where one does not simply go on from the other."""
        return np.bincount(noded.stretches.first, minlength=len(degree)) != 1

    def _with_loops_opened(self, noded: Noded) -> Noded:
        lines = noded.stretches
        is_loop = lines.first == lines.last
        self.note("loop", noded, is_loop)
        first = lines.first.copy()
        first[is_loop] = flow_graph.node_count(lines.first, lines.last) + np.arange(is_loop.sum())
        return Noded(
            noded.drawn, lines.assign(first=first, is_loop=is_loop | lines.columns.get("is_loop", False))
        )

    def _flow(self, noded: Noded) -> Flow:
        lines = noded.stretches
        everything = np.arange(len(lines))
        elevation = np.full(flow_graph.node_count(lines.first, lines.last), np.nan)
        for nodes, share in ((lines.first, 0), (lines.last, 1)):
            np.fmin.at(elevation, nodes, noded.places(everything, share)[:, Z])
        elevation[lines.first[lines.is_loop]] = np.nan  # or an opened loop could be taken for the outlet
        noise_m = _DEM_NOISE_M if self.options.dem else 0
        evidence = Evidence(self.reaches.published_flow[lines.row], self._outlets(noded), elevation, noise_m)
        return find_flow(lines.first, lines.last, noded.length_m, evidence)

    def _outlets(self, noded: Noded) -> Index:
        if not self.options.outlets:
            return np.empty(0, dtype=np.int64)
        places, nodes = noded.node_places(), []
        for longitude, latitude in self.options.outlets:
            apart = np.hypot(*(places - from_degrees(self.lines.frame).transform(longitude, latitude)).T)
            if not apart.min() <= _OUTLET_REACH_M:
                around = ",".join(f"{degrees:.2f}" for degrees in self.lines.frame.centre)
                raise UsageError(
                    f"No line ends within {_OUTLET_REACH_M // 1000} km of the outlet {longitude},{latitude}. "
                    f"Give longitude first: the lines lie around {around}."
                )
            nodes.append(apart.argmin())
        return np.array(nodes)

    def _near_misses(self, noded: Noded, flow: Flow) -> Table:
        """The gaps that are safe to close: from where a river ends to another that goes on.

        So two springs on either side of a ridge stay apart, and so do two mouths on a coast. A piece with no
        outlet, in a network that has them, may join by any loose end.
        """
        upper, lower, gap_m = flow.upper, flow.lower, self.options.gap_m
        is_end, piece = flow_graph.sinks(upper, lower), flow_graph.pieces(upper, lower)
        is_adrift = np.zeros(len(piece), dtype=bool)
        if self.options.outlets:
            is_adrift[upper] = is_adrift[lower] = flow.basis != BY_OUTLET
        is_loose = np.bincount(np.concatenate([upper, lower])) == 1
        may_move = (is_end | (is_adrift & is_loose)) & ~marked(len(piece), self._outlets(noded))
        if is_end.sum() == 1 or not gap_m:
            return Table(node=np.empty(0, dtype=np.int64))
        near = noding.passing_near(noded, np.flatnonzero(may_move), gap_m)

        order = flow_graph.flow_order(upper, lower)
        is_minor = self.reaches.is_minor[noded.stretches.row]
        is_main = flow_graph.main_outflows(upper, lower, order, noded.length_m, is_minor)
        below = flow_graph.next_below(upper, lower, is_main)
        mouth = lower[flow_graph.last_lines(order, below)]
        stretches = noded.stretches.take(near.stretch)
        to_lower_end = np.where(
            flow.is_as_drawn[near.stretch], stretches.end_m - near.measure, near.measure - stretches.start_m
        )
        to_mouth = to_lower_end + flow_graph.summed_up(order, below, noded.length_m)[near.stretch]
        longest_inflow = np.zeros(len(piece))
        np.maximum.at(longest_inflow, lower, noded.length_m)
        is_stub = (piece[near.node] == piece[stretches.first]) & (longest_inflow[near.node] <= 2 * gap_m)
        near = near.take(~is_stub & ((to_mouth > gap_m) | is_adrift[stretches.first]))
        adrift = len(piece) + piece
        return noding.without_rings(
            near,
            np.where(is_adrift, adrift, np.arange(len(piece))),
            np.where(is_adrift[lower], adrift[lower], mouth),
        )


def _warn_if_drawn_either_way(flow: Flow) -> None:
    is_guessed = flow.basis == BY_DRAWING
    upper, lower = flow.upper[is_guessed], flow.lower[is_guessed]
    if len(upper):
        mouths = np.flatnonzero(flow_graph.sinks(upper, lower))
        extra = len(mouths) - len(np.unique(flow_graph.pieces(upper, lower)[mouths]))
        if extra > 1 + len(upper) / _LINES_TO_A_MOUTH:
            log.warning(
                "The lines seem to be drawn in both directions: as drawn, they end in %s places. "
                "Import them again with the mouth, as in OUTLET=LON,LAT, or with DEM=FILE.",
                f"{len(mouths):,}",
            )
