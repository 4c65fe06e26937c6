"""The user's lines as the model's features, and as a row each that leads back to the user's ids."""

from dataclasses import dataclass, replace

import numpy as np

from fishway.frame import Frame
from fishway.network import flow_graph
from fishway.network.draping import falling_profile
from fishway.network.flow_direction import AGAINST, Flow
from fishway.network.keying import key_network
from fishway.network.lines import Lines, M, Z
from fishway.network.noding import Noded
from fishway.sources.rivers import elevations
from fishway.sources.rivers.channel_widths import widths_m
from fishway.sources.rivers.conventions import SIDE_CHANNEL, STREAM
from fishway.sources.rivers.import_options import ImportOptions
from fishway.sources.rivers.line_columns import LineColumns
from fishway.sources.rivers.line_files import UserLines
from fishway.sources.rivers.reach_values import describe_reaches
from fishway.sources.rivers.repairs import Repairs
from fishway.sources.rivers.topology import Mender
from fishway.table import Column, Table, coalesce, first_rows, marked, take_or_null

# With less of its length than this measured, a network counts as lacking the measure.
ENOUGH = 0.95
_OF_THE_LOWEST = (
    *("upstream_km", "downstream_km", "upstream_area_km2", "stream_order", "river", "linear_feature_id"),
    *(
        "blue_line_key",
        "downstream_route_measure",
        "upstream_route_measure",
        "wscode_ltree",
        "localcode_ltree",
    ),
    *("watershed_group_code", "gradient", "channel_width", "mad_m3s"),
)
_BASES = ("the publisher's topology", "the outlet", "elevation", "the way the lines are drawn")


@dataclass(frozen=True)
class Network:
    """An import, ready to store."""

    frame: Frame
    features: Table  # a row for each of `lines`, in the Atlas's columns and a few more
    lines: Lines  # from their lower ends up, with Z and M
    reaches: Table  # a row for each of the user's lines
    columns: LineColumns
    facts: dict[str, str]  # what was found, in words


def convert(given: UserLines, options: ImportOptions, repairs: Repairs) -> Network:
    """Mend, direct and key the lines, adding to `repairs`. The Z of `given` is changed in place."""
    reaches, id_column = describe_reaches(given, options)
    if options.dem:
        elevations.drape(given.parts, options.dem)
    else:
        elevations.clean_z(given.parts)
    mender = Mender(given, reaches, options, repairs)
    noded, flow = mender.mended()
    features = _features(noded, flow, reaches, options)
    if given.convention.orders_arms:
        features = features.assign(stream_order=features.river_order)
    lines = _upward_lines(noded, flow, features)
    heights = _set_heights(lines, features, flow, reaches, options)

    rise = lines.vertices[lines.offsets[1:] - 1, Z] - lines.vertices[lines.offsets[:-1], Z]
    has_z = ~np.isnan(np.add.reduceat(lines.vertices[:, Z], lines.offsets[:-1]))
    features = features.assign(gradient=(rise / features.length_metre).round(4))
    mender.note("side channel", noded, features.is_side_channel)
    is_other_outlet = features.is_outlet & (features.river > 1)
    mender.note("separate river", noded, is_other_outlet, flow.is_as_drawn.astype(float))
    if has_z.any():
        mender.note("no elevation", noded, ~has_z)

    known = (has_z, ~np.isnan(features.channel_width), ~np.isnan(features.mad_m3s))
    gradients, widths, discharge = (float(np.average(each, weights=features.length_metre)) for each in known)
    frame = replace(
        given.frame,
        has_gradients=gradients >= ENOUGH,
        has_widths=widths >= ENOUGH,
        has_discharge=discharge >= ENOUGH,
    )
    width_sources = filter(
        None, [options.width, options.width_formula and f"the formula {options.width_formula}"]
    )
    facts = {
        "Format": given.convention.name,
        "Ids": id_column or "row numbers, from 0",
        "Flow": _flow_in_words(flow),
        "Gradients": _coverage(gradients, heights, "DEM=FILE or ELEVATIONS=COLUMN,COLUMN"),
        "Widths": _coverage(widths, " and ".join(width_sources), "WIDTH=COLUMN or WIDTH_FORMULA=NAME"),
        "Discharge": _coverage(discharge, options.discharge or "the publisher", "DISCHARGE=COLUMN"),
    }
    return Network(frame, features, lines, _reaches(reaches, features), given.columns, facts)


def _features(noded: Noded, flow: Flow, reaches: Table, options: ImportOptions) -> Table:
    row, length_m = noded.stretches.row, noded.length_m
    own = reaches.take(row)
    keyed = key_network(
        flow.upper, flow.lower, length_m, own.is_minor, is_primary=own.is_primary, location=_location(noded)
    )
    order = np.argsort(keyed.flow_rank)
    share = length_m / np.bincount(row, length_m)[row]
    # Sums of the publisher's own lengths can be held against its totals. The model measures for itself.
    length_km = coalesce(own.length_km * share, length_m / 1000)
    area_km2 = own.area_km2 * share if np.isnan(own.area_km2).all() else np.nan_to_num(own.area_km2) * share
    upstream_km, upstream_area = flow_graph.upstream_totals(
        flow.upper, flow.lower, order, [length_km, area_km2]
    )
    # A side channel is not as wide as its river, so widths go by the area whose main flow passes.
    drainage_km2 = coalesce(own.drainage_km2, flow_graph.summed_down(order, keyed.below, area_km2))
    width = own.width_m
    if options.width_formula:
        estimate = widths_m(options.width_formula, drainage_km2, own.precipitation_mm, own.discharge_m3s)
        width = coalesce(width, estimate)
    return keyed.assign(
        linear_feature_id=np.arange(1, len(row) + 1),
        row=row,
        source_id=own.source_id,
        share=share,
        length_metre=length_m,
        length_km=length_km,
        upstream_km=upstream_km,
        downstream_km=flow_graph.summed_up(order, keyed.below, length_km),
        upstream_area_km2=coalesce(upstream_area, own.drainage_km2),
        upstream_area_ha=drainage_km2 * 100,
        edge_type=np.where(keyed.is_side_channel & (own.edge_type == STREAM), SIDE_CHANNEL, own.edge_type),
        gnis_name=own.name,
        feature_code=own.feature_code,
        channel_width=width,
        mad_m3s=own.discharge_m3s,
    )


def _location(noded: Noded) -> Column:
    """Each stretch's place along a curve that fills the map, by interleaving the bits of its x and y."""
    xy = noded.drawn.first[noded.stretches.part, :2]
    cells = ((xy - xy.min(axis=0)) / (np.ptp(xy, axis=0).max() + 1) * 1024).astype(np.int64)
    location = np.zeros(len(xy), dtype=np.int64)
    for bit in range(10):
        location |= ((cells >> bit & 1) @ (1, 2)) << 2 * bit
    return location


def _upward_lines(noded: Noded, flow: Flow, features: Table) -> Lines:
    """The stretches drawn from their lower ends, with M running evenly between their route measures."""
    sizes = np.concatenate([np.diff(lines.offsets) for _, lines in noded.batches()])
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    vertices = np.empty((offsets[-1], 4))
    for start, drawn in noded.batches():
        line = drawn.line_of_vertex
        places = np.arange(len(line))
        backward = drawn.offsets[line] + drawn.offsets[line + 1] - 1 - places
        turned = drawn.vertices[np.where(flow.is_as_drawn[start + line], backward, places)]
        low, high = (
            features[f"{end}stream_route_measure"][start : start + len(drawn)] for end in ("down", "up")
        )
        along = np.minimum(Lines(turned, drawn.offsets, drawn.srid).fractions(), 1)
        turned[:, M] = np.minimum(low[line] + along * (high - low)[line], high[line])
        turned[drawn.offsets[1:] - 1, M] = high
        vertices[offsets[start] : offsets[start + len(drawn)]] = turned
    return Lines(vertices, offsets, noded.drawn.srid)


def _set_heights(lines: Lines, features: Table, flow: Flow, reaches: Table, options: ImportOptions) -> str:
    """Give `lines` their final Z, in place, and say where it is from."""
    z = lines.vertices[:, Z]
    if options.dem:
        z[:] = falling_profile(z, lines.offsets, flow.upper, flow.lower, np.argsort(features.flow_rank))
        return options.dem.name
    rise = (reaches.top_m - reaches.bottom_m)[features.row]
    if not np.nan_to_num(rise).any() or (not options.elevations and not np.isnan(z).all()):
        return "the lines' Z"
    # A line that was cut shares its rise among its stretches, from the lowest up.
    upward = np.lexsort((-features.flow_rank, features.row))
    before = np.empty(len(features))
    before[upward] = np.cumsum(features.share[upward]) - features.share[upward]
    lowest = np.zeros(len(reaches), dtype=np.int64)
    lowest[features.row[upward[::-1]]] = upward[::-1]
    bottom = reaches.bottom_m[features.row] + rise * (before - before[lowest[features.row]])
    elevations.slope_between(lines, bottom, bottom + rise * features.share)
    return "the elevations of the lines' ends"


def _reaches(reaches: Table, features: Table) -> Table:
    """Each of the user's lines, with the values of its lowest feature."""
    by_size = np.argsort(-features.upstream_km, kind="stable")
    lowest = by_size[first_rows(features.row[by_size])]
    place = np.full(len(reaches), -1)
    place[features.row[lowest]] = lowest
    drains_to = np.where(features.below >= 0, features.row[features.below], -1)
    leaving = np.flatnonzero(drains_to != features.row)
    leaving = leaving[np.argsort(features.upstream_km[leaving], kind="stable")]
    next_row = np.full(len(reaches), -1)
    next_row[features.row[leaving]] = drains_to[leaving]
    return (
        features.select(*_OF_THE_LOWEST)
        .take_or_null(place)
        .assign(
            source_id=reaches.source_id,
            source_row=np.arange(len(reaches)),
            next_source_id=take_or_null(reaches.source_id, next_row),
            length_km=np.where(
                place >= 0, np.bincount(features.row, features.length_km, len(reaches)), np.nan
            ),
            is_side_channel=marked(len(reaches), features.row[lowest[features.is_side_channel[lowest]]]),
            left_out=reaches.left_out,
        )
    )


def _flow_in_words(flow: Flow) -> str:
    counts = np.bincount(flow.basis, minlength=len(_BASES))
    used = [basis for basis in np.argsort(-counts, kind="stable") if counts[basis]]
    words = [
        f"by {_BASES[basis]}" + (f" ({counts[basis]:,} lines)" if len(used) > 1 else "") for basis in used
    ]
    return ", ".join(words) + ("; the lines are drawn upstream" if flow.usual == AGAINST else "")


def _coverage(share: float, source: str, cure: str) -> str:
    if not share:
        return f"none (for a bundle that needs this, give {cure})"
    extent = f"from {source}" + (f", on {int(share * 1000) / 10}% of the length" if share < 1 - 1e-9 else "")
    return extent if share >= ENOUGH else f"{extent}: too little for a bundle that needs this"
