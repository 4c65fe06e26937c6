"""Totals up to the next barriers, as sums of segments.

Each group's part holds what lies above a crossing and behind none of that group's own barriers. Whether
another group's barrier stands between is settled here, so a part stays good when the groups below change.
"""

from collections import defaultdict

import numpy as np

from fishway.config.bundle import Config
from fishway.model.placing import POSITION
from fishway.model.upstream_parts import OPEN, finished, open_sums, shared_areas, sum_rows
from fishway.network.codes import CodeBook, positions
from fishway.network.relations import downstream
from fishway.table import Column, Index, Table, concat, is_null, lookup, matching_pairs, ranks

_ID = "aggregated_crossings_id"
_NOTHING = 1e-9  # what subtracting two equal sums can leave


def next_barriers(crossings: Table, barriers: Table, book: CodeBook) -> tuple[Index, Index]:
    """Every (row of `crossings`, row of `barriers`) where the barrier is above, with no other between.

    Malformed codes can put two barriers each below the other. The order of a segment's lists decides then.
    """
    places = concat(crossings.select(_ID, *POSITION), barriers.select(_ID, *POSITION)).distinct(_ID)
    (at_places,) = positions(places, book=book)
    rank = np.argsort(at_places.upward_order())
    as_barrier = lookup(places[_ID], barriers[_ID])
    upper, lower = downstream(at_places, at_places).of(as_barrier >= 0).pairs()
    in_order = rank[lower] < rank[upper]
    upper, lower = upper[in_order], lower[in_order]

    rank_of_nearest_barrier = np.full(len(places), -1)
    np.maximum.at(rank_of_nearest_barrier, upper, np.where(as_barrier[lower] >= 0, rank[lower], -1))
    is_next = (rank[lower] >= rank_of_nearest_barrier[upper]) & (lower < len(crossings))
    return lower[is_next], as_barrier[upper[is_next]]


def sums_up_to(cfg: Config, parts: Table, ids: Column, crossing: Index, next_barrier: Index) -> Column:
    """A row of totals for each of `ids`, without what is above the next barriers. Both indexes are into `ids`."""
    row = lookup(parts[_ID], ids)
    parts, row = parts.take(row >= 0), row[row >= 0]
    sums, is_own = open_sums(cfg, parts)
    group = ranks(parts.watershed_group_code)

    # A group that drains through another group's barrier gives the crossing below that barrier nothing by that way.
    through = np.flatnonzero(~is_own)
    pair, found = matching_pairs(next_barrier, row[through])
    behind = through[found]
    giver = lookup(crossing[pair] * len(parts) + group[behind], row * len(parts) + group)
    behind, giver = behind[giver >= 0], giver[giver >= 0]
    # The last bit of a sum depends on its order.
    order = np.argsort(behind, kind="stable")
    behind, giver = behind[order], giver[order]
    left = sums - sum_rows(sums[behind], giver, len(parts))
    sums = np.where(left > _NOTHING, left, 0)

    cut_off: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for part, other in zip(giver.tolist(), behind.tolist(), strict=True):
        cut_off[part] += shared_areas(parts.shared_areas[other], OPEN)
    areas = {
        (row[part], *key): area
        for part in np.flatnonzero(~is_null(parts.shared_areas)).tolist()
        for key, area in shared_areas(parts.shared_areas[part], OPEN).items()
        if key not in cut_off[part]
    }
    return finished(cfg, sum_rows(sums, row, len(ids)), areas)
