"""Cutting the streams into segments wherever something changes."""

import logging
from collections.abc import Iterator

import numpy as np

from fishway.model.barrier_sets import CROSSINGS, barrier_sets, species_set
from fishway.model.evidence import kept_observations
from fishway.model.group import Group
from fishway.network.codes import is_connected, is_isolated
from fishway.network.lines import Lines, M, Z, zero_unknown_z
from fishway.network.measures import last_starting_by, rounded
from fishway.table import Column, Table, concat, is_in, lookup, objects, sort_order, starts_run

log = logging.getLogger(__name__)

# A cut within 1 m of an existing end would leave a sliver with a meaningless gradient.
_SLIVER_M = 1
LAKES, WETLANDS = ("L", "X"), ("W",)


def break_streams(
    group: Group,
    features: Table,
    feature_attributes: Table,
    waterbodies: Table,
    observations: Table,
    known_habitat: Table,
    barriers: Table,
    other_barriers: Table,
) -> dict[str, Table]:
    """Reduce the barriers to each model's downstream-most, and cut the streams at them and at other points."""
    sets = barrier_sets(group, concat(barriers, other_barriers))
    streams = cut_streams(group, features, feature_attributes, waterbodies, observations, known_habitat, sets)
    return {"barrier_sets": sets, "streams": streams}


def cut_streams(
    group: Group,
    features: Table,
    feature_attributes: Table,
    waterbodies: Table,
    observations: Table,
    known_habitat: Table,
    sets: Table,
) -> Table:
    """The segments of `features`. Each blue line is cut by itself, so any whole lines may be given."""
    network = _network(group, features, feature_attributes, waterbodies)
    lines = Lines.from_ewkb(network.geom)
    pieces = Table(
        feature=np.arange(len(network)),
        line=network.blue_line_key,
        start=lines.first[:, M],
        end=lines.last[:, M],
    )
    for line, measure in _passes(group, sets, observations, known_habitat):
        pieces = _cut(pieces, line, rounded(measure))

    cut = lines.pieces(pieces.feature, pieces.start, pieces.end)
    millimetres = np.rint(pieces.start * 1000).astype(np.int64)
    with np.errstate(divide="ignore", invalid="ignore"):
        gradient = rounded((cut.last[:, Z] - cut.first[:, Z]) / cut.lengths, 4)
    zero_unknown_z(cut.vertices)
    streams = network.take(pieces.feature).assign(
        segmented_stream_id=objects(map("{}.{}".format, pieces.line.tolist(), millimetres.tolist())),
        downstream_route_measure=pieces.start,
        upstream_route_measure=pieces.end,
        length_metre=cut.lengths,
        gradient=gradient if group.has_gradients else np.nan,
        geom=cut.to_ewkb(),
    )
    is_first = starts_run(pieces.line, millimetres)
    if not is_first.all():
        log.warning(
            "%s: %d features start where another does, and are left out.", group.wsg, (~is_first).sum()
        )
        streams = streams.take(is_first)
    return streams


def _network(group: Group, features: Table, attributes: Table, waterbodies: Table) -> Table:
    """The features that are modelled, with everything that the habitat rules ask about them."""
    rule = group.cfg.network
    _warn_of_broken_codes(group, features)
    is_modelled = (
        is_connected(features)
        & ~is_in(features.edge_type, rule.excluded_edge_types)
        & ~is_in(features.linear_feature_id, rule.excluded_features)
    )
    order = sort_order(features.blue_line_key, features.downstream_route_measure, features.linear_feature_id)
    network = features.take(order[is_modelled[order]])
    return with_waterbodies(network.left_join(attributes, "linear_feature_id"), waterbodies)


def with_waterbodies(streams: Table, waterbodies: Table) -> Table:
    """`streams` with the `waterbody_type`, `lake_ha` and `wetland_ha` of each row's `waterbody_key`."""
    streams = streams.left_join(waterbodies.select("waterbody_key", "waterbody_type"), "waterbody_key")
    for name, kinds in (("lake_ha", LAKES), ("wetland_ha", WETLANDS)):
        polygons = waterbodies.take(is_in(waterbodies.polygon_type, kinds))
        largest_first = polygons.sort(-polygons.area_ha)
        found = largest_first.select("area_ha").take_or_null(
            lookup(streams.waterbody_key, largest_first.waterbody_key)
        )
        streams = streams.assign(**{name: found.area_ha})
    return streams


def _warn_of_broken_codes(group: Group, features: Table) -> None:
    rows = ~is_isolated(features)
    codes = zip(features.wscode_ltree[rows].tolist(), features.localcode_ltree[rows].tolist(), strict=True)
    broken = [local for code, local in codes if not local or code not in (local, local.rpartition(".")[0])]
    if null := broken.count(None):
        log.warning("%s: features left out: %d with no local code.", group.wsg, null)
    if malformed := len(broken) - null:
        log.warning("%s: features taken as they are: %d with a malformed local code.", group.wsg, malformed)


def _passes(
    group: Group, sets: Table, observations: Table, known_habitat: Table
) -> Iterator[tuple[Column, Column]]:
    """The lines and measures to cut at, pass by pass."""
    cfg = group.cfg

    def places(points: Table) -> tuple[Column, Column]:
        points = points.take(is_in(points.watershed_group_code, group.methods))
        return points.blue_line_key, points.downstream_route_measure

    for kind in cfg.break_order:
        if kind == "observations":
            yield places(kept_observations(group, observations))
        elif kind == "known_habitat":
            ends = [known_habitat.downstream_route_measure, known_habitat.upstream_route_measure]
            yield np.tile(known_habitat.blue_line_key, 2), np.concatenate(ends)
        elif kind == "crossings":
            yield places(sets.take(sets.barrier_set == CROSSINGS))
        else:
            for name, model in cfg.access_models.items():
                yield places(sets.take(is_in(sets.barrier_set, [name, *map(species_set, model.species)])))


def _cut(pieces: Table, line: Column, measure: Column) -> Table:
    """Each point is judged against the pieces as they stood before the pass."""
    piece = last_starting_by(line, measure, pieces.line, pieces.start)
    piece, measure = piece[piece >= 0], measure[piece >= 0]
    cuts = (measure - pieces.start[piece] > _SLIVER_M) & (pieces.end[piece] - measure > _SLIVER_M)
    new = Table(piece=piece, measure=measure).take(cuts).distinct("piece", "measure").sort("piece", "measure")
    parent = np.insert(np.arange(len(pieces)), new.piece + 1, new.piece)
    start = np.insert(pieces.start, new.piece + 1, new.measure)
    is_last = np.roll(starts_run(parent), -1)
    return pieces.take(parent).assign(
        start=start, end=np.where(is_last, pieces.end[parent], np.roll(start, -1))
    )
