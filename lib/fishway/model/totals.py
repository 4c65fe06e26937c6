"""Length and habitat above each crossing, in all and up to the next barriers, from every group's parts."""

import numpy as np

from fishway.config.totals import access_totals, below_barriers
from fishway.model.access import TOLERANCE_M
from fishway.model.branches import each_alone, upstream_lists
from fishway.model.group import Group
from fishway.model.upstream_parts import added_up, sum_names
from fishway.network.codes import positions
from fishway.network.measures import rounded
from fishway.network.relations import upstream
from fishway.table import (
    Column,
    Index,
    Table,
    concat,
    is_in,
    lookup,
    marked,
    matching_pairs,
    null_if_blank,
    objects,
)


class Totals:
    """`crossings` are the group's own; `branches_above` are the anthropogenic barriers of the groups above."""

    def __init__(self, group: Group, crossings: Table, branches_above: Table) -> None:
        self.group, self.crossings = group, crossings
        own = each_alone(group.cfg, crossings.take(crossings.is_barrier))
        self.barriers = concat(own, branches_above).sort("aggregated_crossings_id")
        self.at_crossings, self.at_barriers = positions(crossings, self.barriers)
        self.is_open = is_in(crossings.barrier_status, ("PASSABLE", "UNKNOWN"))
        self.crossing, self.next_barrier = self._next_barriers()

    def ids_needed(self) -> list[str]:
        """The crossings whose parts the totals are made from."""
        ids = self.barriers.aggregated_crossings_id[self.next_barrier]
        return sorted({*self.crossings.aggregated_crossings_id.tolist(), *ids.tolist()})

    def table(self, parts: Table, inflows: Table) -> Table:
        """`inflows` gives, for each run group above, how far up each line here it drains through."""
        ids = objects(self.ids_needed())
        own = lookup(self.crossings.aggregated_crossings_id, ids)
        next_barrier = lookup(self.barriers.aggregated_crossings_id[self.next_barrier], ids)
        parts = parts.sort("watershed_group_code")  # the last bit of a sum depends on its order
        sums = dict(zip(sum_names(self.group.cfg), added_up(self.group.cfg, parts, ids).T, strict=True))
        missing = self._missing_groups(parts, inflows)
        return Table(
            aggregated_crossings_id=self.crossings.aggregated_crossings_id,
            totals_missing_groups=null_if_blank(missing),
            **self._barrier_lists(),
            **self._figures(sums, own, next_barrier),
        )

    def _next_barriers(self) -> tuple[Index, Index]:
        """Every (crossing, barrier) where the barrier's total is taken off the crossing's."""
        crossings, barriers = self.crossings, self.barriers
        parent = lookup(barriers.parent_id, crossings.aggregated_crossings_id)
        child = np.flatnonzero(parent >= 0)
        crossing, barrier = upstream(self.at_crossings, self.at_barriers).of(self.is_open).pairs()
        parents = lookup(barriers.parent_id, barriers.parent_id)
        its_parent = lookup(crossings.parent_id, barriers.parent_id)
        is_next = (parents[barrier] < 0) | (parents[barrier] == its_parent[crossing])
        return np.concatenate([parent[child], crossing[is_next]]), np.concatenate([child, barrier[is_next]])

    def _figures(self, sums: dict[str, Column], own: Index, next_barrier: Index) -> dict[str, Column]:
        cfg, count = self.group.cfg, len(self.crossings)
        main_flow = self.crossings.blue_line_key == self.crossings.watershed_key
        has_next = marked(count, self.crossing)
        of_access = set(access_totals(cfg))

        figures = {}
        for name, below_name in below_barriers(cfg).items():
            total = sums[name][own]
            is_known = main_flow | name.endswith("_ha") if name in of_access else sums["segments"][own] > 0
            above_next = sums[cfg.quirks.below_barriers_subtracts.get(name, name)][next_barrier]
            below = np.where(
                has_next, rounded(total - np.bincount(self.crossing, above_next, count), 2), total
            )
            is_blank = self.is_open & ~has_next & (name in of_access and cfg.quirks.some_totals_are_unfilled)
            figures[name] = np.where(is_known, total, np.nan)
            figures[below_name] = np.where(is_known & ~is_blank, below, np.nan)
        for name, when in cfg.quirks.totals_left_at_zero.items():
            is_set = (has_next | self.is_open) & (when == "unless_subtracted")
            figures[name] = np.where(is_set, figures.get(name, 0.0), 0.0)
        return figures

    def _barrier_lists(self) -> dict[str, Column]:
        above = upstream(self.at_crossings, self.at_barriers, TOLERANCE_M)
        order = self.at_barriers.upward_order()[::-1]
        columns = {}
        for name in upstream_lists(self.group.cfg):
            members = self.barriers[name]
            sizes = np.array(
                [text.count(";") + 1 if text else 0 for text in members.tolist()], dtype=np.int64
            )
            columns[name] = null_if_blank(above.among(sizes > 0).lists(members, order))
            columns[f"{name}_count"] = above.total(sizes)
        return columns

    def _missing_groups(self, parts: Table, inflows: Table) -> Column:
        """The groups that drain through each crossing and have given it no part."""
        crossings = self.crossings
        row, inflow = matching_pairs(crossings.blue_line_key, inflows.blue_line_key)
        drains = crossings.downstream_route_measure[row] <= inflows.measure_max[inflow]
        drains &= (crossings.blue_line_key == crossings.watershed_key)[row]
        given = set(
            zip(parts.aggregated_crossings_id.tolist(), parts.watershed_group_code.tolist(), strict=True)
        )
        missing: list[set[str]] = [set() for _ in range(len(crossings))]
        for crossing, wsg in zip(
            row[drains].tolist(), inflows.watershed_group_code[inflow[drains]], strict=True
        ):
            if (crossings.aggregated_crossings_id[crossing], wsg) not in given:
                missing[crossing].add(wsg)
        return objects(";".join(sorted(groups)) for groups in missing)
