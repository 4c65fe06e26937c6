"""From the points where lines meet to one point for each crossing. Tables in, tables out."""

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from fishway.sources.roads.road_rules import RAILWAY, rules

LINKS = [source["link"] for source in rules()["sources"].values()]


def meeting_points(streams: pd.DataFrame, roads: pd.DataFrame, road_index: shapely.STRtree) -> pd.DataFrame:
    """Where the lines meet in plan: a row for each point, with its stream's columns, its road's, `x` and `y`.

    `streams` has `line`, and `roads` is as `read_roads` gives it.
    """
    lines = shapely.force_2d(streams.line.to_numpy())
    stream, road = road_index.query(lines, predicate="intersects")
    shared = shapely.intersection(lines[stream], road_index.geometries[road])
    parts, pair = shapely.get_parts(shared, return_index=True)
    # A road that is drawn along a stream shares a stretch with it, which counts as one point.
    x, y = shapely.get_coordinates(shapely.centroid(parts)).T
    of_stream = streams.iloc[stream[pair]].reset_index(drop=True)
    of_road = roads[["table", "road_id", "rank", "road_class", "is_bridge"]].iloc[road[pair]]
    return pd.concat([of_stream, of_road.reset_index(drop=True)], axis=1).assign(x=x, y=y)


def crossings(points: pd.DataFrame, bridges: np.ndarray) -> pd.DataFrame:
    """One row for each crossing, with its `measure`, its point on the stream, its type, and its roads' ids."""
    is_railway = points.road_class == RAILWAY
    points = points.assign(
        rank=np.where(is_railway, -1, points["rank"]),
        merge_m=points.road_class.map(rules()["merge_m"]).fillna(rules()["merge_m"]["other"]),
    )
    points = _merged(points, ["rank", "linear_feature_id", "merge_m"], points.merge_m.to_numpy(float))
    points = _merged(points, ["rank"], np.full(len(points), float(rules()["merge_any_m"])))
    for table, source in rules()["sources"].items():
        points[source["link"]] = points.road_id.where(points.table == table).astype("Int64")
    points = _without_worse_sources(points)
    return _with_types(points, bridges).sort_values(["blue_line_key", "measure"], ignore_index=True)


def inherited_ids(points: np.ndarray, earlier: np.ndarray, earlier_ids: np.ndarray) -> np.ndarray:
    """For each point (x, y), the id of an earlier crossing close by, or 0. The nearest claimant of an id wins it."""
    ids = np.zeros(len(points), dtype=np.int64)
    if not len(points) or not len(earlier):
        return ids
    pairs = KDTree(points).sparse_distance_matrix(
        KDTree(earlier), rules()["same_crossing_m"], output_type="ndarray"
    )
    taken = set()
    for point, before, _ in np.sort(pairs, order=["v", "j", "i"]).tolist():
        if not ids[point] and before not in taken:
            ids[point] = earlier_ids[before]
            taken.add(before)
    return ids


def _merged(points: pd.DataFrame, alike: list[str], reach: np.ndarray) -> pd.DataFrame:
    """Chains of points that are alike in those columns, each within `reach` metres of the next, become one.

    It lies at their centre, on the largest of their streams, and carries the largest of their roads.
    """
    xy, kind = points[["x", "y"]].to_numpy(float), points.groupby(alike).ngroup().to_numpy()
    a, b = KDTree(xy).query_pairs(reach.max(), output_type="ndarray").T
    is_joined = (kind[a] == kind[b]) & (np.hypot(*(xy[a] - xy[b]).T) <= reach[a])
    joins = coo_array((np.ones(is_joined.sum()), (a[is_joined], b[is_joined])), shape=(len(points),) * 2)
    points = points.assign(cluster=connected_components(joins, directed=False)[1])
    by_stream = points.sort_values(["stream_order", "linear_feature_id"], ascending=[False, True])
    merged = by_stream.drop_duplicates("cluster").set_index("cluster")
    by_road = points.sort_values(["merge_m", "road_id"], ascending=False).drop_duplicates("cluster")
    merged[["table", "road_id", "merge_m"]] = by_road.set_index("cluster")[["table", "road_id", "merge_m"]]
    merged[["x", "y"]] = points.groupby("cluster")[["x", "y"]].mean()
    merged["is_bridge"] = points.groupby("cluster").is_bridge.any()
    return _on_their_streams(merged.sort_index().reset_index(drop=True))


def _on_their_streams(points: pd.DataFrame) -> pd.DataFrame:
    lines = points.line.to_numpy()
    share = shapely.line_locate_point(lines, shapely.points(points.x, points.y), normalized=True)
    x, y, z = shapely.get_coordinates(
        shapely.line_interpolate_point(lines, share, normalized=True), include_z=True
    ).T
    return points.assign(x=x, y=y, z=z, measure=points.downstream_route_measure + share * points.length_metre)


def _without_worse_sources(points: pd.DataFrame) -> pd.DataFrame:
    """A road that two sources both draw makes one crossing, which takes the ids of both. Railways stay apart."""
    railways, roads = points[points["rank"] < 0], points[points["rank"] >= 0]
    kept = roads.iloc[:0]
    for _, worse in roads.groupby("rank"):
        if len(kept):
            distance, nearest = KDTree(kept[["x", "y"]]).query(worse[["x", "y"]])
            is_same = distance < rules()["better_source_m"]
            passed = worse.loc[is_same, LINKS].groupby(nearest[is_same]).max()
            kept = kept.assign(**{link: kept[link].fillna(passed[link]) for link in LINKS})
            worse = worse[~is_same]
        kept = pd.concat([kept, worse], ignore_index=True)
    return pd.concat([kept, railways], ignore_index=True)


def _with_types(points: pd.DataFrame, bridges: np.ndarray) -> pd.DataFrame:
    """A crossing is taken for a culvert, unless something shows that its bottom is open."""
    limits = rules()["streams"]
    places = shapely.STRtree(shapely.points(points.x, points.y))
    _, at_bridge = places.query_nearest(bridges, max_distance=rules()["bridge_m"])
    reasons = pd.DataFrame(
        {
            "FWA_STREAM_ORDER": points.stream_order >= limits["open_order"],
            "FWA_EDGE_TYPE": points.edge_type.isin(limits["open_edge_types"]),
            "BRIDGE_RECORD": np.isin(np.arange(len(points)), at_bridge),
            "TRANSPORT_LINE_STRUCTURE_CODE": points.is_bridge,
        }
    )
    return points.assign(
        modelled_crossing_type=np.where(reasons.any(axis=1), "OBS", "CBS"),
        modelled_crossing_type_source=[list(reasons.columns[row]) or None for row in reasons.to_numpy(bool)],
    )
