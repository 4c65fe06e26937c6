"""Length and habitat above each crossing, in all and up to the next barriers, from every group's parts."""

from collections import defaultdict

import numpy as np

from fishway.config.bundle import Config
from fishway.config.total_names import access_totals, below_barriers
from fishway.model.access import TOLERANCE_M
from fishway.model.barrier_sets import first_ids
from fishway.model.branches import each_alone
from fishway.model.group import Group
from fishway.model.next_barriers import next_barriers, sums_up_to
from fishway.model.upstream_parts import PART_KEY, added_up, fit_the_bundle, sum_names
from fishway.network.codes import CodeBook, Positions, positions
from fishway.network.measures import rounded
from fishway.network.ranges import Relation
from fishway.network.relations import downstream, upstream
from fishway.table import (
    Column,
    Index,
    Mask,
    Table,
    concat,
    is_in,
    lookup,
    marked,
    matching_pairs,
    null_if_blank,
    objects,
)

_ID = "aggregated_crossings_id"


def barriers_above(crossings: Positions, barriers: Positions) -> Relation:
    """Those that are listed as upstream of each crossing."""
    return upstream(crossings, barriers, TOLERANCE_M)


def reached_by(crossings: Table, lines: list[int], book: CodeBook) -> Mask:
    """The crossings whose totals other groups can add to, if they drain through these lines of the group."""
    on_the_way = is_in(crossings.blue_line_key, lines)
    # Malformed codes can put a crossing below one of those, though not below the other groups.
    (places,) = positions(crossings, book=book)
    by_one_rule = upstream(places, places[on_the_way], TOLERANCE_M).any()
    by_the_other = downstream(places[on_the_way], places, TOLERANCE_M).reversed().any()
    return on_the_way | by_one_rule | by_the_other


def needs_every_barrier(cfg: Config) -> bool:
    """Whether a crossing's totals rest on barriers that no other group drains through, as bcfishpass's do.

    Otherwise each group's parts have allowed for those already.
    """
    quirks = cfg.quirks
    return bool(
        quirks.below_barriers_is_a_difference or quirks.some_totals_are_unfilled or quirks.totals_left_at_zero
    )


class Totals:
    """`crossings` are the group's own; `branches_above` are anthropogenic barriers of the groups above.

    The totals are those of the crossings where `is_wanted`. `book` has the codes of both tables.
    """

    def __init__(
        self, group: Group, crossings: Table, branches_above: Table, is_wanted: Mask, book: CodeBook
    ) -> None:
        own = each_alone(group.cfg, crossings.take(crossings.is_barrier))
        crossings = crossings.take(is_wanted)
        self.group, self.crossings = group, crossings
        self.barriers = concat(own.assign(is_own=True), branches_above.assign(is_own=False)).sort(_ID)
        self.at_crossings, self.at_barriers = positions(crossings, self.barriers, book=book)
        self.is_open = is_in(crossings.barrier_status, ("PASSABLE", "UNKNOWN"))
        self.subtracts = group.cfg.quirks.below_barriers_is_a_difference
        self.crossing, self.next_barrier = (
            self._subtracted_barriers() if self.subtracts else next_barriers(crossings, self.barriers, book)
        )
        self.has_next = marked(len(crossings), self.crossing)
        places = (table.select(*PART_KEY) for table in (crossings, self.barriers.take(self.next_barrier)))
        self.needed = concat(*places).distinct(_ID)  # the crossings whose parts the totals are made from

    def table(self, parts: Table, inflows: Table) -> Table:
        """`inflows` gives, for each run group above, how far up each of these crossings' lines it drains through."""
        ids = self.needed[_ID]
        place = self.needed.take(lookup(parts[_ID], ids))
        has_not_moved = np.all([parts[name] == place[name] for name in PART_KEY[1:]], axis=0)
        # The last bit of a sum depends on its order.
        parts = parts.take(has_not_moved & fit_the_bundle(self.group.cfg, parts)).sort("watershed_group_code")
        sums = dict(zip(sum_names(self.group.cfg), added_up(self.group.cfg, parts, ids).T, strict=True))
        next_barrier = lookup(self.barriers[_ID][self.next_barrier], ids)
        if self.subtracts:
            below = self._differences(sums, next_barrier)
        else:
            open_sums = sums_up_to(self.group.cfg, parts, ids, self.crossing, next_barrier)
            below = dict(zip(sums, open_sums[: len(self.crossings)].T, strict=True))
        return Table(
            aggregated_crossings_id=self.crossings[_ID],
            totals_missing_groups=null_if_blank(self._missing_groups(parts, inflows, next_barrier)),
            **self._figures(sums, below),
        )

    def own_barriers_above(self) -> tuple[Table, Relation, Index]:
        """The group's own barriers, which of them are above each crossing, and the order of a list."""
        is_own = self.barriers.is_own
        places = self.at_barriers[is_own]
        return (
            self.barriers.take(is_own),
            barriers_above(self.at_crossings, places),
            places.upward_order()[::-1],
        )

    def _parents(self) -> Column:
        """The nearest barrier below each. A group above may have been modelled when those were others."""
        below = downstream(self.at_barriers, self.at_barriers, TOLERANCE_M).of(~self.barriers.is_own)
        nearest = first_ids(below.lists(self.barriers[_ID], self.at_barriers.upward_order()[::-1]))
        return np.where(self.barriers.is_own, self.barriers.parent_id, nearest)

    def _subtracted_barriers(self) -> tuple[Index, Index]:
        """Every (crossing, barrier) where the barrier's total is taken off the crossing's."""
        parent_ids = self.barriers.parent_id if self.barriers.is_own.all() else self._parents()
        parent = lookup(parent_ids, self.crossings[_ID])
        child = np.flatnonzero(parent >= 0)
        crossing, barrier = upstream(self.at_crossings, self.at_barriers).of(self.is_open).pairs()
        parents, its_parent = lookup(parent_ids, parent_ids), lookup(self.crossings.parent_id, parent_ids)
        is_next = (parents[barrier] < 0) | (parents[barrier] == its_parent[crossing])
        return np.concatenate([parent[child], crossing[is_next]]), np.concatenate([child, barrier[is_next]])

    def _differences(self, sums: dict[str, Column], next_barrier: Index) -> dict[str, Column]:
        """bcfishpass's way: each total less those of the next barriers."""
        count, instead = len(self.crossings), self.group.cfg.quirks.below_barriers_subtracts
        below = {}
        for name, totals in sums.items():
            above_next = np.bincount(
                self.crossing, sums.get(instead.get(name, name), totals)[next_barrier], count
            )
            below[name] = np.where(self.has_next, rounded(totals[:count] - above_next, 2), totals[:count])
        return below

    def _figures(self, sums: dict[str, Column], below: dict[str, Column]) -> dict[str, Column]:
        cfg, count = self.group.cfg, len(self.crossings)
        main_flow = self.crossings.blue_line_key == self.crossings.watershed_key
        of_access, has_segments = set(access_totals(cfg)), sums["segments"][:count] > 0
        is_unfilled = self.is_open & ~self.has_next & cfg.quirks.some_totals_are_unfilled

        figures = {}
        for name, below_name in below_barriers(cfg).items():
            is_known = main_flow | name.endswith("_ha") if name in of_access else has_segments
            is_known_below = is_known & ~is_unfilled if name in of_access else is_known
            figures[name] = np.where(is_known, sums[name][:count], np.nan)
            figures[below_name] = np.where(is_known_below, below[name], np.nan)
        for name, when in cfg.quirks.totals_left_at_zero.items():
            is_set = (self.has_next | self.is_open) & (when == "unless_subtracted")
            figures[name] = np.where(is_set, figures.get(name, 0.0), 0.0)
        return figures

    def _missing_groups(self, parts: Table, inflows: Table, next_barrier: Index) -> Column:
        """The groups that hold or drain through each crossing, or a next barrier, and have given that no part."""
        needed, main_flow = self.needed, self.crossings.blue_line_key == self.crossings.watershed_key
        row, inflow = matching_pairs(needed.blue_line_key, inflows.blue_line_key)
        drains = needed.downstream_route_measure[row] <= inflows.measure_max[inflow]
        given = set(zip(parts[_ID].tolist(), parts.watershed_group_code.tolist(), strict=True))
        lacking: dict[int, set[str]] = defaultdict(set)
        for place, wsg in zip(
            row[drains].tolist(), inflows.watershed_group_code[inflow[drains]], strict=True
        ):
            if (needed[_ID][place], wsg) not in given:
                lacking[place].add(wsg)
        # A crossing can move while its group's barriers are rebuilt for a group above, and not its model.
        for own in np.flatnonzero(main_flow).tolist():
            if (needed[_ID][own], self.group.wsg) not in given:
                lacking[own].add(self.group.wsg)
        missing = [set(lacking.get(row, ())) if main_flow[row] else set() for row in range(len(main_flow))]
        for pair in np.flatnonzero(is_in(next_barrier, lacking) & main_flow[self.crossing]):
            missing[self.crossing[pair]] |= lacking[next_barrier[pair]]
        return objects(";".join(sorted(groups)) for groups in missing)
