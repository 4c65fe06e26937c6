"""A group's rows for the Freshwater Atlas tables: streams, side channels, waterbodies and attributes."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.random import Generator

from fishway.synthetic.basin_folder import Rows, measured_wkb
from fishway.synthetic.skeleton import Skeleton
from fishway.synthetic.stream_lines import FIRST_BLUE_LINE_KEY, Streams

_POLYGON_TABLES = {
    "L": "fwa_lakes_poly",
    "W": "fwa_wetlands_poly",
    "R": "fwa_rivers_poly",
    "X": "fwa_manmade_waterbodies_poly",
}
_EDGE_TYPES = {"L": 1200, "X": 1200, "W": 1050, "R": 1250}
_SINGLE_LINE, _SIDE_CHANNEL, _SUBSURFACE = 1000, 1100, 1425
_PERENNIAL, _INTERMITTENT = "GA24850000", "GA24850150"
_FIRST_WATERBODY_KEY = 500_000_001
_SIDE_CHANNEL_OFFSET = 50_000_000  # added to the id of the feature that it runs beside
_CODE_LABELS = 21
_LARGE_LAKE_HALF_WIDTH_M = 430
_RIVER_HALF_WIDTH_MAX_M = 100
_RUNOFF_M3S_PER_HA = 1.3e-4


def atlas_rows(
    skeleton: Skeleton, streams: Streams, group: str, side_channels: int, rng: Generator
) -> Iterator[tuple[str, Rows]]:
    main = _main_flow(streams, group, rng)
    yield "fwa_stream_networks_sp", main | _geometry(streams.xyzm, streams.offsets)
    # Side channels leave the larger streams, outside lakes and wetlands.
    appeal = (
        np.log1p(streams.magnitude) * np.isin(streams.waterbody_type, ["", "R"]) * rng.random(len(streams))
    )
    hosts = np.sort(np.argsort(-appeal)[:side_channels])
    side = _side_channels(streams, main, hosts)
    yield "fwa_stream_networks_sp", side
    yield from _waterbodies(streams, group, rng)

    ids = streams.linear_feature_id
    width = (streams.channel_width * rng.lognormal(0, 0.15, len(streams))).round(2)
    # As in the published widths, first-order streams have none unless somebody measured one.
    known = (streams.order > 1) | (rng.random(len(streams)) < 0.015)
    for feature_ids, widths in [(ids[known], width[known]), (side["linear_feature_id"], width[hosts] / 2)]:
        yield "fwa_stream_networks_channel_width", {"linear_feature_id": feature_ids, "channel_width": widths}
    discharge = (streams.area_ha * _RUNOFF_M3S_PER_HA).round(5)
    yield "fwa_stream_networks_discharge", {"linear_feature_id": ids, "mad_m3s": discharge}

    # A fundamental watershed is the reach between two confluences.
    is_new_reach = np.append(True, streams.localcode[1:] != streams.localcode[:-1])
    reaches = np.flatnonzero(is_new_reach)
    watershed = 1 + streams.feature[reaches]
    lookup = {"linear_feature_id": ids, "watershed_feature_id": watershed[np.cumsum(is_new_reach) - 1]}
    yield "fwa_streams_watersheds_lut", lookup
    areas = {"watershed_feature_id": watershed, "upstream_area_ha": streams.area_ha[reaches]}
    yield "fwa_watersheds_upstream_area", areas

    # A reach or a line that began in the group below has its row there.
    line, line_below = skeleton.line[streams.feature], skeleton.line[skeleton.below[streams.feature]]
    is_mouth = (line != line_below) | (streams.feature == 0)
    first = streams.feature[0]
    if not is_mouth[0] and skeleton.local_label[first] == skeleton.local_label[first - 1]:
        reaches = reaches[1:]
    precipitation = {
        "wscode_ltree": streams.wscode[reaches],
        "localcode_ltree": streams.localcode[reaches],
        "map_upstream": (450 + streams.top[reaches, 2] / 2).astype(int),
    }
    yield "fwa_stream_networks_mean_annual_precip", precipitation
    keys = streams.blue_line_key
    highest = {"blue_line_key": keys[is_mouth], "stream_order_max": streams.order[is_mouth]}
    yield "fwa_stream_networks_order_max", highest
    tributaries = np.flatnonzero(line != line_below)
    parents = {
        "blue_line_key": np.append(keys[tributaries], side["blue_line_key"]),
        "stream_order_parent": skeleton.order[
            np.append(skeleton.below[streams.feature[tributaries]] + 1, streams.feature[hosts])
        ],
    }
    yield "fwa_stream_networks_order_parent", parents


def _main_flow(streams: Streams, group: str, rng: Generator) -> Rows:
    kind = streams.waterbody_type
    edge_type = np.select([kind == key for key in _EDGE_TYPES], list(_EDGE_TYPES.values()), _SINGLE_LINE)
    small = np.flatnonzero((kind == "") & (streams.order == 1))
    edge_type[rng.choice(small, min(len(small), 1 + len(streams) // 300), replace=False)] = _SUBSURFACE
    is_intermittent = rng.random(len(streams)) < 0.85 / streams.magnitude**2.0
    return {
        "linear_feature_id": streams.linear_feature_id,
        "watershed_group_code": group,
        "edge_type": edge_type,
        "blue_line_key": streams.blue_line_key,
        "watershed_key": streams.blue_line_key,
        "fwa_watershed_code": _padded(streams.wscode),
        "local_watershed_code": _padded(streams.localcode),
        "wscode_ltree": streams.wscode,
        "localcode_ltree": streams.localcode,
        "gnis_name": streams.name,
        "stream_order": streams.order,
        "stream_magnitude": streams.magnitude,
        "waterbody_key": np.ma.array(_waterbody_keys(streams), mask=kind == ""),
        "feature_code": np.where(is_intermittent, _INTERMITTENT, _PERENNIAL),
    }


def _padded(codes: np.ndarray) -> list[str]:
    return [code.replace(".", "-") + "-000000" * (_CODE_LABELS - 1 - code.count(".")) for code in codes]


def _waterbody_keys(streams: Streams) -> np.ndarray:
    return _FIRST_WATERBODY_KEY + streams.feature[streams.waterbody]


def _geometry(xyzm: np.ndarray, offsets: np.ndarray) -> Rows:
    bottom, top = xyzm[offsets[:-1]], xyzm[offsets[1:] - 1]
    length = top[:, 3] - bottom[:, 3]
    return {
        "downstream_route_measure": bottom[:, 3],
        "upstream_route_measure": top[:, 3],
        "length_metre": length,
        "gradient": ((top[:, 2] - bottom[:, 2]) / length).round(4),
        "geom": measured_wkb(xyzm, offsets),
    }


def _side_channels(streams: Streams, main: Rows, hosts: np.ndarray) -> Rows:
    """Each bows out from one feature and rejoins it, sharing its codes."""
    lines = [np.empty((0, 4))]
    for host in hosts:
        xyzm = streams.xyzm[streams.offsets[host] : streams.offsets[host + 1]].copy()
        dx, dy = xyzm[-1, :2] - xyzm[0, :2]
        xyzm[:, :2] += np.outer(0.06 * np.sin(np.linspace(0, np.pi, len(xyzm))) ** 2, (-dy, dx)).round(3)
        xyzm[:, 3] = np.append(0, np.cumsum(np.hypot(*np.diff(xyzm[:, :2], axis=0).T)))
        lines.append(xyzm)
    shared = ["watershed_key", "wscode_ltree", "localcode_ltree"]
    return {
        **{name: main[name][hosts] for name in shared},
        **_geometry(np.concatenate(lines), np.cumsum([len(line) for line in lines])),
        "fwa_watershed_code": _padded(streams.wscode[hosts]),
        "local_watershed_code": _padded(streams.localcode[hosts]),
        "linear_feature_id": streams.linear_feature_id[hosts] + _SIDE_CHANNEL_OFFSET,
        "blue_line_key": FIRST_BLUE_LINE_KEY + _SIDE_CHANNEL_OFFSET + streams.feature[hosts],
        "watershed_group_code": main["watershed_group_code"],
        "edge_type": _SIDE_CHANNEL,
        "stream_order": 1,
        "stream_magnitude": 1,
        "feature_code": _PERENNIAL,
    }


def _waterbodies(streams: Streams, group: str, rng: Generator) -> Iterator[tuple[str, Rows]]:
    wet = np.flatnonzero(streams.waterbody_type != "")
    first, sizes = np.unique(streams.waterbody[wet], return_counts=True)
    kind, key = streams.waterbody_type[first], _waterbody_keys(streams)[first]
    polygons = _ponds(streams.bottom[first, :2], streams.top[first, :2], rng)
    for body in np.flatnonzero((sizes > 1) | (kind == "R")):
        start = first[body]
        course = streams.xyzm[streams.offsets[start] : streams.offsets[start + sizes[body]], :2]
        if kind[body] == "R":
            half_width = min(streams.channel_width[start] / 2, _RIVER_HALF_WIDTH_MAX_M)
            polygons[body] = shapely.LineString(course).buffer(half_width, 2)
        else:
            polygons[body] = _large_lake(course, rng)
    yield "fwa_waterbodies", {"waterbody_key": key, "waterbody_type": kind}
    for code, table in _POLYGON_TABLES.items():
        shapes = polygons[kind == code]
        rows = {
            "waterbody_key": key[kind == code],
            "area_ha": shapely.area(shapes) / 10_000,
            "watershed_group_code": group,
            "geom": shapely.to_wkb(shapely.multipolygons(shapes, indices=np.arange(len(shapes)))),
        }
        yield table, rows


def _large_lake(course: np.ndarray, rng: Generator) -> shapely.Polygon:
    """Overlapping discs along the stream, largest in the middle."""
    centres = course[::8]
    taper = np.sqrt(np.sin(np.linspace(0.1, np.pi - 0.1, len(centres))))
    radii = _LARGE_LAKE_HALF_WIDTH_M * taper * rng.uniform(0.7, 1.15, len(centres))
    discs = shapely.buffer(shapely.points(centres), radii, quad_segs=3)
    return shapely.union_all([*discs, shapely.LineString(course).buffer(20)])


def _ponds(bottom: np.ndarray, top: np.ndarray, rng: Generator) -> np.ndarray:
    """An uneven oval from one end of each feature to the other."""
    angle = np.linspace(0, 2 * np.pi, 16, endpoint=False)[:, None]
    half = ((top - bottom) / 2)[:, None]
    breadth = rng.uniform(0.2, 0.5, (len(top), 1, 1)) * rng.uniform(0.75, 1.25, (len(top), len(angle), 1))
    ring = bottom[:, None] + half * (1 + np.cos(angle)) + half[..., ::-1] * (-1, 1) * breadth * np.sin(angle)
    return shapely.polygons(ring.round(3))
