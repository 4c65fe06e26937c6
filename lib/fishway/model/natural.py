"""The natural and user-given barriers of a group, before any evidence of fish is weighed."""

import numpy as np

from fishway.model import statuses
from fishway.model.gradient import gradient_barriers
from fishway.model.group import Group
from fishway.model.placing import PLACE, Streams, streams_of
from fishway.network.measures import position_ids
from fishway.table import Column, Table, coalesce, concat, is_in, objects

GRADIENT, FALLS, SUBSURFACE, USER_DEFINITE = "GRADIENT", "FALLS", "SUBSURFACE_FLOW", "USER_DEFINITE"
_DETAILS = ("name", "height_m", "gradient", "gradient_class", "within_class")


def prepare(
    group: Group,
    features: Table,
    neighbour_features: Table,
    waterfalls: Table,
    cabd_additions: Table,
    user_barriers: Table,
) -> dict[str, Table]:
    """Find gradient barriers, falls, subsurface flow and the user's definite barriers."""
    streams = streams_of(features, neighbour_features)
    steep = gradient_barriers(group, streams)
    subtypes = objects(f"GRADIENT_{percent:02g}" for percent in steep.gradient_class.tolist())
    definite = streams.place_given(user_barriers.sort("downstream_route_measure", "barrier_subtype", "name"))
    barriers = concat(
        _by_position(steep).assign(barrier_source=GRADIENT, barrier_subtype=subtypes),
        _falls(group, streams, waterfalls, cabd_additions).assign(
            barrier_source=FALLS, barrier_subtype="FALLS"
        ),
        _subsurface(group, streams).assign(barrier_source=SUBSURFACE, barrier_subtype="SUBSURFACEFLOW"),
        _by_position(definite).assign(barrier_source=USER_DEFINITE),
    )
    barriers = barriers.take(barriers.watershed_group_code == group.wsg).distinct(
        "barrier_source", "source_id"
    )
    barriers = barriers.assign(
        passability=coalesce(barriers.passability, "BARRIER"),
        barrier_id=_barrier_ids(group, barriers, neighbour_features),
    )
    kept = (
        "barrier_id",
        "source_id",
        "barrier_source",
        "barrier_subtype",
        "passability",
        *PLACE,
        *_DETAILS,
        "geom",
    )
    return {"natural_barriers": barriers.select(*kept)}


def _by_position(points: Table) -> Table:
    return points.assign(source_id=objects(map(str, position_ids(points).tolist())))


def _falls(group: Group, streams: Streams, waterfalls: Table, additions: Table) -> Table:
    rule = group.cfg.structures
    mapped, host, measure = streams.snap(waterfalls.sort("cabd_id"), rule.cabd_snap_m)
    codes = coalesce(mapped.updated_passability_code, mapped.passability_status_code)
    mapped = mapped.assign(**streams.place(host, measure).columns).assign(
        source_id=mapped.cabd_id,
        passability=objects(rule.cabd_passability.get(code, "UNKNOWN") for code in codes.tolist()),
    )
    added = streams.place_given(statuses.added(additions, "waterfalls"))
    added = added.assign(passability=added.barrier_status)
    return concat(mapped, _by_position(added))


def _subsurface(group: Group, streams: Streams) -> Table:
    features, connected = streams.features, streams.connected
    is_underground = is_in(features.edge_type, group.cfg.network.subsurface_edge_types)
    host = connected[(is_underground & (features.blue_line_key == features.watershed_key))[connected]]
    return _by_position(streams.place(host, features.downstream_route_measure[host]))


def _barrier_ids(group: Group, barriers: Table, neighbour_features: Table) -> Column:
    """Source and id. Two groups can share the whole metre at their boundary, so there the group is added."""
    ids = barriers.barrier_source + ":" + barriers.source_id
    metre = np.rint(barriers.downstream_route_measure)
    for row in np.flatnonzero(is_in(barriers.blue_line_key, neighbour_features.blue_line_key)):
        shares_the_metre = (
            (neighbour_features.blue_line_key == barriers.blue_line_key[row])
            & (neighbour_features.downstream_route_measure <= metre[row] + 0.51)
            & (neighbour_features.upstream_route_measure >= metre[row] - 0.51)
        )
        if shares_the_metre.any() and barriers.source_id[row].isdecimal():
            ids[row] += f":{group.wsg}"
    return ids
