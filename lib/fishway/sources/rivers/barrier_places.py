"""Barriers moved onto the streams."""

import re

import numpy as np

from fishway.errors import UsageError
from fishway.frame import Frame
from fishway.network.noding import in_batches, passing_points
from fishway.sources.rivers.conversion import Network
from fishway.sources.rivers.line_files import from_degrees
from fishway.sources.rivers.repairs import Repairs, point_ewkb
from fishway.table import Column, Table, first_rows, is_null, starts_run

_NATURAL = re.compile(r"(water ?)?falls?|cascades?|chutes?|rapids?|natural( barrier)?")
_CLEAR_M = 0.01  # of a junction, so that there is no doubt which line a barrier is on


def place_barriers(barriers: Table, network: Network, snap_m: float, repairs: Repairs) -> Table:
    """The barriers with their places on the nearest stream within `snap_m`, or with nulls if there is none."""
    features, frame = network.features, network.frame
    xy = np.column_stack(
        from_degrees(frame).transform(barriers.longitude.tolist(), barriers.latitude.tolist())
    )
    located = np.flatnonzero(np.isfinite(xy).all(axis=1))
    near = passing_points(in_batches(network.lines), xy[located], snap_m)
    # At a junction all its lines are as near. A barrier there holds back everything above it.
    near = near.sort((near.apart_m / _CLEAR_M).round(), -features.upstream_km[near.stretch])
    near = near.take(first_rows(near.point)).sort("stretch", "measure", "point")
    host = features.take(near.stretch)
    measure = _clear_of_ends_and_each_other(near, host)
    x, y = network.lines.at(near.stretch, measure)[:, :2].T
    placed = host.select("linear_feature_id", "source_id", "blue_line_key", "watershed_group_code").assign(
        downstream_route_measure=measure,
        distance_to_stream=near.apart_m.round(2),
        geom=point_ewkb(x, y, frame),
    )
    row = np.full(len(barriers), -1)
    row[located[near.point]] = np.arange(len(near))

    has_no_place = np.isnan(barriers.longitude)
    is_far = (row < 0) & ~has_no_place
    repairs.add("barrier with no place", barriers.barrier_id[has_no_place])
    repairs.add("barrier too far", barriers.barrier_id[is_far], xy[is_far])
    bypassed = located[near.point[host.is_side_channel]]
    repairs.add("barrier on a side channel", barriers.barrier_id[bypassed], xy[bypassed])
    is_natural = np.array([bool(_NATURAL.fullmatch(kind or "")) for kind in barriers.kind], dtype=bool)
    return barriers.assign(is_natural=is_natural, **placed.take_or_null(row).columns)


def require_some_placed(barriers: Table, frame: Frame, snap_m: float) -> None:
    """Refuse a list that has places, none of them near a stream: its coordinates are probably misread."""
    if is_null(barriers.geom).all() and not np.isnan(barriers.longitude).all():
        around = "longitude {:.2f}, latitude {:.2f}".format(*frame.centre)
        raise UsageError(
            f"No barrier is within {snap_m:g} m of a line. The lines lie around {around}: are the barriers' "
            "longitude and latitude the right way round, with their signs? SNAP (--snap) sets the distance."
        )


def _clear_of_ends_and_each_other(near: Table, host: Table) -> Column:
    """The model keeps one structure at a place, so those that share one are set a hair apart."""
    margin = np.minimum(_CLEAR_M, host.length_metre / 4)
    low, high = host.downstream_route_measure + margin, host.upstream_route_measure - margin
    measure = np.clip(near.measure, low, high)
    rows = np.arange(len(near))
    earlier = rows - np.maximum.accumulate(rows * starts_run(near.stretch, (measure / _CLEAR_M).round()))
    inward = np.where(measure - low < high - measure, 1, -1)
    return np.clip(measure + inward * earlier * _CLEAR_M, low, high)
