"""Holes in the loaded streams between groups: what drains through each, and what each drains through."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fishway.network.codes import is_connected
from fishway.network.drainage import drainage
from fishway.table import Mask, Table, concat, first_rows, is_in, objects

# Features of one line meet to within a centimetre or so.
_SMALLEST_HOLE_M = 1
_MARK = "gap:"


class _Hole(NamedTuple):
    """A stand-in for the stream that is missing, as a group of one feature."""

    watershed_group_code: str
    blue_line_key: int
    downstream_route_measure: float
    upstream_route_measure: float
    wscode_ltree: str
    localcode_ltree: str
    description: str
    group_beside: str


def find_gaps(features: Table, may_receive: Mask) -> Table:
    """The rows of `wsg_gaps`, from the features of the lines where groups can meet.

    Streams that simply end, with nothing loaded below them, are no gap; nor is a hole within one group.
    """
    main = features.take(is_connected(features) & (features.blue_line_key == features.watershed_key))
    main = main.sort("blue_line_key", "downstream_route_measure")
    holes = [*_within_lines(main), *_between_lines(main, features)] if len(main) else []
    if not holes:
        return Table(gap=objects([]))
    columns = zip(_Hole._fields, zip(*holes, strict=True), strict=True)
    stand_ins = Table(**{name: objects(v) if isinstance(v[0], str) else np.array(v) for name, v in columns})
    lines = drainage(concat(features, stand_ins), np.concatenate([may_receive, np.ones(len(holes), bool)]))
    names = set(stand_ins.watershed_group_code.tolist())
    found = []
    for hole in holes:
        name = hole.watershed_group_code
        above = lines.take((lines.below_group_code == name) & ~is_in(lines.watershed_group_code, names))
        below = lines.take((lines.watershed_group_code == name) & ~is_in(lines.below_group_code, names))
        if set(above.watershed_group_code.tolist()) - {hole.group_beside}:
            below = below.assign(watershed_group_code=below.below_group_code)
            rows = concat(above.select("watershed_group_code"), below)
            found.append(rows.assign(gap=name.split()[0], description=hole.description))
    return concat(*found) if found else Table(gap=objects([]))


def _within_lines(main: Table) -> Iterator[_Hole]:
    """A stretch is missing between two features of one line."""
    is_same_line = main.blue_line_key[1:] == main.blue_line_key[:-1]
    apart = main.downstream_route_measure[1:] - main.upstream_route_measure[:-1]
    for row in np.flatnonzero(is_same_line & (apart > _SMALLEST_HOLE_M)).tolist():
        yield _above(main, row, main.downstream_route_measure[row + 1])


def _between_lines(main: Table, features: Table) -> Iterator[_Hole]:
    """A stream does not reach the nearest loaded stream on its way down, which is in another group."""
    # A group that has kept only the side channels of a river does not have the river.
    groups_with = _groups_by_code(features) | _groups_by_code(main)
    mouths = first_rows(main.blue_line_key)
    tops = len(main) - 1 - first_rows(main.blue_line_key[::-1])
    # Where several main flows bear one code, the one that reaches highest stands for it.
    top_of = {main.wscode_ltree[row]: row for row in sorted(tops, key=lambda row: main.localcode_ltree[row])}
    for row in mouths:
        code, wsg, start = (
            main.wscode_ltree[row],
            main.watershed_group_code[row],
            main.downstream_route_measure[row],
        )
        way_down = [code.rsplit(".", steps)[0] for steps in range(1, code.count(".") + 1)]
        nearest = next((each for each in way_down if each in groups_with), None)
        # Codes from 900 begin with a stretch of coast, which no stream need bear.
        if nearest is None or wsg in groups_with[nearest] or (code >= "9" and "." not in nearest):
            continue
        line, beside = int(main.blue_line_key[row]), min(groups_with[nearest])
        if start > _SMALLEST_HOLE_M:
            text = f"blue line {line} is not loaded from its mouth to {start:,.0f} m, below {wsg}"
            yield _Hole(f"{_MARK}{line} 0", line, 0.0, start, code, code, text, beside)
        elif nearest != way_down[0]:
            text = f"the stream with watershed code {way_down[0]} is not loaded, between {wsg} and {beside}"
            yield _Hole(
                f"{_MARK}{way_down[0]} {line}", -line, 0.0, 1.0, way_down[0], way_down[0], text, beside
            )
        elif (top := top_of.get(nearest)) is not None and _joins_past_the_end(main, row, top):
            yield _above(main, top, None)


def _groups_by_code(features: Table) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for code, wsg in set(zip(features.wscode_ltree, features.watershed_group_code, strict=True)):
        groups.setdefault(code, set()).add(wsg)
    return groups


def _joins_past_the_end(main: Table, tributary: int, top: int) -> bool:
    """The last feature of the stream below carries more headwaters than this tributary could bring it."""
    is_higher = main.wscode_ltree[tributary] > main.localcode_ltree[top]
    return is_higher and main.stream_magnitude[top] > main.stream_magnitude[tributary] + 1


def _above(main: Table, row: int, end: float | None) -> _Hole:
    line, start, wsg = (
        int(main.blue_line_key[row]),
        main.upstream_route_measure[row],
        main.watershed_group_code[row],
    )
    stretch = f"from {start:,.0f} m " + (f"to {end:,.0f} m" if end else "on")
    text = f"blue line {line} is not loaded {stretch}, above its last feature in {wsg}"
    codes = main.wscode_ltree[row], main.localcode_ltree[row]
    return _Hole(f"{_MARK}{line} {start}", line, start, end or start + 1, *codes, text, wsg)
