"""Any network of lines, given the keys, measures, codes, orders and groups that the Atlas has."""

from string import ascii_uppercase

import numpy as np

from fishway.network import flow_graph
from fishway.table import Column, Index, Mask, Table, first_rows, marked, objects, starts_run

# Clear of the Atlas's keys, so that a fix meant for the Atlas lands nowhere.
FIRST_KEY = 400_000_000
GROUP_LINES = 15_000  # a group has up to about twice this; the Atlas's have 20,000 on average


def key_network(
    upper: Index,
    lower: Index,
    length_m: Column,
    is_minor: Mask,
    *,
    is_primary: Mask | None = None,
    location: Column | None = None,
    group_lines: int = GROUP_LINES,
) -> Table:
    """Place each line of a network in the model.

    Each line drains to one other, along the main flow. A side channel is coded as a tributary of the stream
    that it rejoins, so upstream and downstream on the codes are exactly a walk along the main flow.

    Args:
        upper, lower: The nodes that each line flows from and to, counted from 0. There must be no cycle.
        length_m: Each line's length, above zero.
        is_minor: The lines that are known to be the lesser arm of a fork.
        is_primary: The lines that are known to be no side channel, even if only side channels feed them.
        location: A number for each line that is alike for lines near each other. Small rivers are put
            into groups in its order.
        group_lines: The size at which a group is closed.

    Returns:
        A row for each line: blue_line_key, watershed_key, downstream_route_measure, upstream_route_measure,
        wscode_ltree, localcode_ltree, stream_order, stream_magnitude, watershed_group_code, is_side_channel,
        `river_order` (as stream_order, but a side channel has that of the stream it leaves and not 1),
        `below` (the row that it drains to, or -1), `river` (from 1, the longest first), `is_outlet` and `flow_rank`
        (greater than that of every line above it).
    """
    count = len(upper)
    order = flow_graph.flow_order(upper, lower)
    is_main = flow_graph.main_outflows(upper, lower, order, length_m, is_minor)
    below = flow_graph.next_below(upper, lower, is_main)
    is_headwater = ~np.isin(upper, lower) & ~is_minor
    strahler, magnitude = _orders(order, below, is_main & (is_headwater | _or_none(is_primary, count)))
    length_above = flow_graph.summed_down(order, below, length_m)

    along = _same_stream_below(below, strahler, length_above)
    mouth = flow_graph.last_lines(order, along)
    measure = flow_graph.summed_up(order, along, length_m)
    key = FIRST_KEY + np.unique(mouth, return_inverse=True)[1]
    joins = np.where(below >= 0, below, _chief_at_outlet(lower, strahler, length_above))
    order = order[np.argsort(joins[order] < 0, kind="stable")]  # each line before the one that it joins
    outlet = flow_graph.last_lines(order, joins)
    river = _largest_first(outlet, length_m)
    wscode, localcode = _codes(order, joins, below < 0, mouth, measure, river)

    # An arm that never rejoins a main flow is a river of its own.
    is_side_channel = (strahler == 0) & (strahler[outlet] > 0)
    rejoined = flow_graph.last_lines(order, np.where(is_side_channel, joins, -1))
    location = river if location is None else location
    return Table(
        blue_line_key=key,
        watershed_key=key[rejoined],
        downstream_route_measure=measure,
        upstream_route_measure=measure + length_m,
        wscode_ltree=wscode,
        localcode_ltree=localcode,
        stream_order=np.maximum(strahler, 1),
        river_order=_with_arms_ordered(upper, lower, order, strahler),
        stream_magnitude=np.maximum(magnitude, 1),
        watershed_group_code=_groups(order, joins, is_side_channel, location, group_lines),
        is_side_channel=is_side_channel,
        below=below,
        river=river,
        is_outlet=joins < 0,
        flow_rank=np.argsort(order),
    )


def _or_none(mask: Mask | None, count: int) -> Mask:
    return np.zeros(count, dtype=bool) if mask is None else mask


def _orders(order: Index, below: Index, may_start: Mask) -> tuple[Index, Index]:
    """Strahler's order and Shreve's magnitude. Both are 0 on a line that carries no headwater's main flow."""
    size = len(order) + 1  # outlets drain to the spare last place
    highest, ties, magnitude = [0] * size, [0] * size, [0] * size
    columns = (each[order].tolist() for each in (below, may_start))
    for line, receiver, starts in zip(order.tolist(), *columns, strict=True):
        if highest[line]:
            highest[line] += ties[line] > 1
        elif starts:
            highest[line] = magnitude[line] = 1
        magnitude[receiver] += magnitude[line]
        if highest[line] > highest[receiver]:
            highest[receiver], ties[receiver] = highest[line], 1
        elif highest[line] == highest[receiver]:
            ties[receiver] += 1
    return np.array(highest[:-1]), np.array(magnitude[:-1])


def _with_arms_ordered(upper: Index, lower: Index, order: Index, strahler: Index) -> Index:
    """An arm has the order of the stream that it leaves."""
    at_node = np.ones(flow_graph.node_count(upper, lower), dtype=np.int64)
    np.maximum.at(at_node, lower, strahler)
    result = strahler.copy()
    for line in order[strahler[order] == 0].tolist():
        result[line] = at_node[upper[line]]
        at_node[lower[line]] = max(at_node[lower[line]], result[line])
    return result


def _same_stream_below(below: Index, strahler: Index, length_above: Column) -> Index:
    """`below`, or -1 at a stream's mouth.

    A stream goes on up the branch of the highest order. So a code has no more labels than its river's order,
    and a few more on side channels, however long the river is.
    """
    ranked = np.lexsort((-length_above, -strahler))
    goes_on = marked(len(below), ranked[first_rows(below[ranked])])
    return np.where(goes_on & ((strahler > 0) == (strahler[below] > 0)), below, -1)


def _chief_at_outlet(lower: Index, strahler: Index, length_above: Column) -> Index:
    """Lines that end at one node are one river. For each the largest of them, or -1 for the largest itself."""
    ranked = np.lexsort((-length_above, -strahler))
    largest = ranked[first_rows(lower[ranked])]
    at_node = np.zeros(lower.max() + 1, dtype=np.int64)
    at_node[lower[largest]] = largest
    return np.where(marked(len(lower), largest), -1, at_node[lower])


def _largest_first(outlet: Index, length_m: Column) -> Index:
    river = np.unique(outlet, return_inverse=True)[1]
    return np.argsort(np.argsort(-np.bincount(river, length_m), kind="stable"))[river] + 1


def _codes(
    order: Index, joins: Index, is_last: Mask, mouth: Index, measure: Column, river: Index
) -> tuple[Column, Column]:
    """A stream's tributaries are numbered from its mouth up. Labels are of one width, as they sort as text.

    A tributary enters at the top of the line that it `joins` or, if it `is_last` itself, at the foot.
    """
    count = len(order)
    is_mouth = mouth == np.arange(count)
    tributaries = np.flatnonzero(is_mouth & (joins >= 0))
    joining = np.bincount(joins[tributaries], minlength=count)
    upward = np.lexsort((measure, mouth))
    passed = np.empty(count, dtype=np.int64)
    passed[upward] = np.cumsum(joining[upward]) - joining[upward]
    passed -= passed[mouth]

    tributaries = tributaries[np.lexsort((~is_last[tributaries], joins[tributaries]))]
    places = np.arange(len(tributaries))
    among_those_joining = places - np.maximum.accumulate(places * starts_run(joins[tributaries]))
    label = np.zeros(count, dtype=np.int64)
    label[tributaries] = passed[joins[tributaries]] + among_those_joining + 1
    passed += np.bincount(joins[is_last & (joins >= 0)], minlength=count)

    width, root_width = len(str(label.max())), len(str(river.max()))
    mouths = order[is_mouth[order]][::-1]
    parent = np.where(joins >= 0, mouth[joins], -1)
    code: dict[int, str] = {}
    for line, stream, own, root in zip(
        mouths.tolist(), *(each[mouths].tolist() for each in (parent, label, river)), strict=True
    ):
        # The leading 1 keeps a root from being 999, which marks lines that are off the network.
        code[line] = f"{code[stream]}.{own:0{width}}" if stream >= 0 else f"1{root:0{root_width}}"
    wscode = [code[line] for line in mouth.tolist()]
    pairs = zip(wscode, passed.tolist(), strict=True)
    return objects(wscode), objects(f"{own}.{last:0{width}}" if last else own for own, last in pairs)


def _groups(order: Index, below: Index, is_side_channel: Mask, location: Column, group_lines: int) -> Column:
    """Cut off a basin wherever it has grown large enough, and gather what is left with its neighbours."""
    sizes, within = [1] * len(order), below.tolist()
    for line, is_side in zip(order.tolist(), is_side_channel[order].tolist(), strict=True):
        if sizes[line] >= group_lines and not is_side:
            within[line] = -1
        if within[line] >= 0:
            sizes[within[line]] += sizes[line]
    outlet = flow_graph.last_lines(order, np.array(within))
    outlets, size = np.unique(outlet, return_counts=True)
    is_whole = size >= group_lines
    number = np.zeros(len(order), dtype=np.int64)
    number[outlets[is_whole]] = -1 - np.arange(is_whole.sum())
    small = np.flatnonzero(~is_whole)
    small = small[np.argsort(location[outlets[small]], kind="stable")]
    number[outlets[small]] = (np.cumsum(size[small]) - size[small]) // group_lines
    numbers, group = np.unique(number[outlet], return_inverse=True)
    return objects(map(_group_code, range(len(numbers))))[group]


def _group_code(number: int) -> str:
    """RAAA, RAAB and so on."""
    letters = len(ascii_uppercase)
    number += ascii_uppercase.index("R") * letters**3
    return "".join(ascii_uppercase[number // letters**place % letters] for place in (3, 2, 1, 0))
