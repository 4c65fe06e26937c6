"""Lists of the barriers above a crossing, in which other groups' barriers are referred to instead of copied.

A bridge near a river's mouth is below every culvert in the basin, and one fix would otherwise rewrite its lists
in full. A reference names a group and a range of its `barrier_branches`, and `crossings_vw` puts them back.
"""

from collections.abc import Iterable

import numpy as np

from fishway.network.ranges import Relation
from fishway.table import Column, Index, Table, is_null, null_if_blank, objects, ranks, starts_run

_MARK = "\x01"  # as in sql/store/views/barriers_above.sql


def stored_lists(names: Iterable[str], barriers: Table, above: Relation, order: Index) -> dict[str, Column]:
    """Each named list for each crossing, and its count.

    Args:
        barriers: The group's own, each with its id in the lists that it belongs in; and other groups' branches,
            each with its `watershed_group_code`, its `place` in that group, and its count in each list.
        above: Relates the crossings to the barriers above them.
        order: The rows of `barriers` in the order of a list.
    """
    others = np.flatnonzero(~barriers.is_own[order])
    rows = order[others]
    first_rows, references, stretch = _stretches(barriers, above, rows, others)
    columns = {}
    for name in names:
        members = barriers[name].copy()
        sizes = (~is_null(members)).astype(np.int64)
        sizes[rows] = barriers[f"{name}_count"][rows]
        has_any = np.bincount(stretch, sizes[rows], len(first_rows)) > 0
        members[first_rows[has_any]] = references[has_any]
        columns[name] = null_if_blank(above.among(~is_null(members)).lists(members, order))
        columns[f"{name}_count"] = above.total(sizes)
    return columns


def _stretches(barriers: Table, above: Relation, rows: Index, turns: Index) -> tuple[Index, Column, Index]:
    """Branches that follow one another both in their group and in the lists, with the same crossings below.

    Returns the first row of each stretch, its reference, and the stretch of each of `rows`.
    """
    if not len(rows):
        return rows, objects([]), rows
    _, crossings_below = above.reversed().alike()
    wsgs, places = barriers.watershed_group_code[rows], barriers.place[rows].astype(np.int64)
    is_first = starts_run(ranks(wsgs), places + turns, turns - np.arange(len(turns)), crossings_below[rows])
    ends = zip(wsgs[is_first], places[np.roll(is_first, -1)], places[is_first], strict=True)
    references = objects(f"{_MARK}{wsg}{_MARK}{lowest}{_MARK}{highest}" for wsg, lowest, highest in ends)
    return rows[is_first], references, np.cumsum(is_first) - 1
