"""Which groups drain through which, from the features where they can meet."""

import numpy as np

from fishway.network.codes import positions
from fishway.network.relations import downstream, upstream
from fishway.table import Mask, Table, concat, first_rows, ranks

# The widest tolerance that lists are made with, and the most that a point's measure is rounded by.
_SLACK_M = 1


def drainage(features: Table, may_receive: Mask) -> Table:
    """For each group, the lines of other groups that are downstream of it, and the top of that part of each.

    Groups are not a tree: a coastal one has many outlets, and a stream that leaves a group and comes back
    puts two groups below each other.
    """
    (places,) = positions(features)
    group = ranks(features.watershed_group_code)
    receivers = np.flatnonzero(may_receive)
    at_receivers = places[receivers]
    # Whatever is downstream of a line is downstream of its top, by measure or by local code.
    tops = [np.argsort(-height, kind="stable") for height in (places.measure, places.localcode)]
    top = np.unique(np.concatenate([rows[first_rows(group[rows], places.line[rows])] for rows in tops]))
    relations = [
        downstream(places[top], at_receivers, _SLACK_M, inclusive=True).reversed(),
        upstream(at_receivers, places[top], _SLACK_M, inclusive=True),
    ]
    found = [features.take(top[:0]).assign(below_group_code=None)]
    for each in np.unique(group[top]):
        is_below = np.any([relation.any(group[top] == each) for relation in relations], axis=0)
        below = features.take(receivers[is_below & (group[receivers] != each)])
        below = below.sort(-below.upstream_route_measure).distinct("watershed_group_code", "blue_line_key")
        wsg = features.watershed_group_code[top[group[top] == each][0]]
        found.append(below.assign(below_group_code=below.watershed_group_code, watershed_group_code=wsg))
    lines = concat(*found)
    return lines.select("watershed_group_code", "below_group_code", "blue_line_key").assign(
        measure_max=lines.upstream_route_measure
    )
