"""Lists of the barriers above a crossing, in which other groups' barriers are referred to instead of copied.

A bridge near a river's mouth is below every culvert in the basin. A reference names a group, a range of its
`barrier_branches` and how many barriers those hold, so one group's can be replaced without a look at the rest.
`crossings_vw` puts the barriers back, and in order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from fishway.network.ranges import Relation
from fishway.table import Column, Index, Table, is_null, null_if_blank, ranks, sort_order, starts_run

_MARK = "\x01"  # as in sql/store/views/barriers_above.sql


def own_lists(names: Iterable[str], barriers: Table, above: Relation, order: Index) -> Table:
    """Each named list of the group's own barriers for each crossing, and its count.

    Args:
        barriers: Each with its id in the lists that it belongs in.
        above: Relates the crossings to the barriers above them.
        order: The rows of `barriers` in the order of a list.
    """
    columns = {}
    for name in names:
        is_member = ~is_null(barriers[name])
        columns[name] = null_if_blank(above.among(is_member).lists(barriers[name], order))
        columns[f"{name}_count"] = above.total(is_member.astype(np.int64))
    return Table(**columns)


def with_references(
    names: Iterable[str], lists: Table, branches: Table, above: Relation, replaced: Collection[str] = ()
) -> Table:
    """The lists with references to these branches, and without the ones they had to the `replaced` groups.

    Args:
        branches: Each with its `watershed_group_code`, its `place` in that group, and its count in each list.
        above: Relates the rows of `lists` to the branches above them.
    """
    crossing, branch = above.ordered_pairs(sort_order(branches.watershed_group_code, branches.place))
    wsgs, places = branches.watershed_group_code[branch], branches.place[branch]
    is_first = starts_run(
        crossing, ranks(branches.watershed_group_code)[branch], places - np.arange(len(places))
    )
    lowest, highest = places[is_first], places[np.roll(is_first, -1)]
    ranges = [
        f"{_MARK}{w}{_MARK}{a}{_MARK}{b}" for w, a, b in zip(wsgs[is_first], lowest, highest, strict=True)
    ]
    for name in names:
        sizes = np.bincount(np.cumsum(is_first) - 1, branches[f"{name}_count"][branch]).astype(np.int64)
        added: dict[int, list[str]] = defaultdict(list)
        for row, text, size in zip(crossing[is_first].tolist(), ranges, sizes.tolist(), strict=True):
            added[row] += [f"{text}{_MARK}{size}"] if size else []
        texts, counts = _replaced(lists[name], lists[f"{name}_count"], added, replaced)
        lists = lists.assign(**{name: texts, f"{name}_count": counts})
    return lists


def _replaced(
    texts: Column, counts: Index, added: dict[int, list[str]], replaced: Collection[str]
) -> tuple[Column, Index]:
    texts, counts = texts.copy(), counts.copy()
    of_replaced = tuple(f"{_MARK}{wsg}{_MARK}" for wsg in replaced)
    for row in range(len(texts)) if replaced else added:
        own, mark, rest = (texts[row] or "").partition(_MARK)
        earlier, new = (mark + rest).split(";") if mark else [], added.get(row, [])
        gone = {reference for reference in earlier if reference.startswith(of_replaced)}
        counts[row] += sum(map(_size, new)) - sum(map(_size, gone))
        texts[row] = (
            ";".join(filter(None, [own.removesuffix(";"), *sorted({*earlier} - gone | {*new})])) or None
        )
    return texts, counts


def _size(reference: str) -> int:
    return int(reference.rpartition(_MARK)[2])
