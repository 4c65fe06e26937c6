"""Gradient barriers: where the slope over the next stretch of stream enters a steep class."""

import math
from collections.abc import Sequence

import numpy as np

from fishway.model.group import Group
from fishway.model.placing import Streams
from fishway.network.lines import Z
from fishway.network.measures import last_starting_by, piece_at, position_ids, rounded
from fishway.table import Table, concat, is_in, lookup, starts_run


def gradient_barriers(group: Group, streams: Streams) -> Table:
    """The first sample of each run of one class, in classes steep enough to stop some species."""
    features = streams.features
    limits = {model.gradient_limit_pct for model in group.cfg.access_models.values()} - {math.inf}
    firsts = _with_limits(group, _samples(group, streams), limits - set(group.cfg.gradient.classes))
    steep = firsts.take(firsts.gradient_class >= min(limits, default=math.inf))
    # Rounding can move a barrier off its first vertex and onto the feature below, whose codes it takes.
    measure = steep.downstream_route_measure
    host = last_starting_by(
        steep.blue_line_key, measure, features.blue_line_key, features.downstream_route_measure
    )
    found = (host >= 0) & (measure <= features.upstream_route_measure[host])
    placed = streams.place(host[found], measure[found])
    return steep.take(found).assign(**placed.columns).assign(watershed_group_code=group.wsg)


def _firsts(group: Group, samples: Table, classes: Sequence[float]) -> Table:
    """The first sample of each run of one class. Classes are in percent."""
    ladder = np.array([0, *sorted(classes)], dtype=float)
    step = np.searchsorted(np.round(ladder[1:] / 100, 8), np.nan_to_num(samples.gradient), side="right")
    is_first = starts_run(samples.blue_line_key, step) & (step > 0)
    firsts = samples.take(is_first).assign(gradient_class=ladder[step[is_first]])
    firsts = firsts.assign(downstream_route_measure=rounded(firsts.downstream_route_measure, 2))
    firsts = firsts.sort("blue_line_key", "downstream_route_measure", -firsts.gradient_class)
    # Ids are whole metres, so each metre has room for one barrier.
    if not group.cfg.quirks.gentle_class_displaces_steep:
        firsts = firsts.sort(position_ids(firsts), -firsts.gradient_class)
    return firsts.distinct(position_ids(firsts))


def _with_limits(group: Group, samples: Table, limits: set[float]) -> Table:
    """The first sample of each class, and the places that first reach a limit that is no class, such as 16%.

    The latter are marked `within_class`, so that one species' limit makes no barriers for the others.
    """
    classes = group.cfg.gradient.classes
    tables = [_firsts(group, samples, classes).assign(within_class=0.0)]
    for limit in sorted(limits):
        finer = _firsts(group, samples, [*classes, limit])
        tables.append(finer.take(finer.gradient_class == limit).assign(within_class=1.0))
    joined = concat(*tables)
    ids = position_ids(joined)
    steepest = joined.gradient_class.copy()
    np.maximum.at(steepest, lookup(ids, ids), joined.gradient_class)
    return joined.assign(gradient_class=steepest).distinct(ids)


def _samples(group: Group, streams: Streams) -> Table:
    """The gradient at every vertex that has a whole window of stream above it."""
    rule, features, lines = group.cfg.gradient, streams.features, streams.lines
    is_sampled = (
        (features.watershed_group_code == group.wsg)
        & (features.blue_line_key == features.watershed_key)
        & is_in(features.edge_type, rule.edge_types)
    )[lines.line_of_vertex]
    is_sampled[lines.offsets[1:] - 1] = False
    vertex = np.flatnonzero(is_sampled)
    feature = lines.line_of_vertex[vertex]
    line = features.blue_line_key[feature]
    measure = (
        features.downstream_route_measure[feature]
        + lines.fractions()[vertex] * features.length_metre[feature]
    )

    ahead = measure + rule.window_m
    usable = ~is_in(features.edge_type, group.cfg.network.excluded_edge_types)
    leaves = np.flatnonzero(ahead >= features.upstream_route_measure[feature])
    pieces = features.select("blue_line_key", "downstream_route_measure", "upstream_route_measure").take(
        usable
    )
    feature[leaves] = np.append(np.flatnonzero(usable), -1)[
        piece_at(line[leaves], ahead[leaves], *pieces.columns.values())
    ]
    found = np.flatnonzero(feature >= 0)
    rise = lines.elevation_at(feature[found], ahead[found]) - lines.vertices[:, Z][vertex[found]]
    gradient = rounded(rise / rule.window_m, 4)

    return Table(
        blue_line_key=line[found],
        downstream_route_measure=measure[found],
        gradient=gradient,
    )
