"""Putting points on the streams of a group and of its edges."""

from functools import cached_property, lru_cache

import numpy as np

from fishway.errors import UsageError
from fishway.network import proximity
from fishway.network.codes import is_connected
from fishway.network.lines import Lines, M, points_to_ewkb, zero_unknown_z
from fishway.network.measures import last_starting_by
from fishway.table import Column, Index, Mask, Table, concat, first_rows, is_null

POSITION = ("blue_line_key", "downstream_route_measure", "wscode_ltree", "localcode_ltree")
PLACE = ("linear_feature_id", "watershed_key", *POSITION, "watershed_group_code")
_END_TOLERANCE = 0.001
_NEVER_NULL = ("blue_line_key", "downstream_route_measure", "upstream_route_measure", "length_metre", "geom")


class Streams:
    """A group's unfiltered features, with the nearby features of other groups."""

    def __init__(self, features: Table, neighbour_features: Table) -> None:
        self.features = concat(features, neighbour_features).sort(*POSITION[:2], "linear_feature_id")
        for name in _NEVER_NULL:
            if len(broken := self.features.linear_feature_id[is_null(self.features[name])]):
                raise UsageError(
                    f"Stream feature {broken[0]} has no {name}. Correct it, or load its group again."
                )
        self.lines = Lines.from_ewkb(self.features.geom)

    @cached_property
    def connected(self) -> Index:
        return np.flatnonzero(is_connected(self.features))

    def shapes(self, rows: Index) -> Column:
        """These features as shapely lines."""
        return proximity.line_shapes(self.lines.take(rows))

    def place(self, host: Index, measure: Column) -> Table:
        """Points at measures on features, with those features' codes."""
        points = self.lines.at(host, measure)
        zero_unknown_z(points)
        geom = points_to_ewkb(points, self.lines.srid)
        return self.features.select(*PLACE).take(host).assign(downstream_route_measure=measure, geom=geom)

    def holds(self, host: Index, measure: Column) -> Mask:
        """Whether each measure lies on its host feature."""
        return (host >= 0) & (self.lines.first[host, M] <= measure) & (measure <= self.lines.last[host, M])

    def host_of(self, given: Table) -> Index:
        """The feature at each row's blue line and measure, or -1. The very end of a line is off it."""
        measure, features = given.downstream_route_measure, self.features
        host = last_starting_by(
            given.blue_line_key,
            measure + _END_TOLERANCE,
            features.blue_line_key,
            features.downstream_route_measure,
        )
        return np.where(measure + _END_TOLERANCE < features.upstream_route_measure[host], host, -1)

    def place_given(self, given: Table) -> Table:
        """Rows that a user placed by blue line and measure; those off the streams are dropped."""
        host = self.host_of(given)
        given = given.take(host >= 0)
        return given.assign(**self.place(host[host >= 0], given.downstream_route_measure).columns)

    def near(self, points: Column, distance: float) -> tuple[Index, Index, Column]:
        """Every (point, connected feature, distance) within `distance`: by point, nearest first."""
        rows = self.connected[proximity.may_be_near(self.lines, points, distance)[self.connected]]
        if not len(rows):
            return np.empty(0, int), np.empty(0, int), np.empty(0)
        point, feature, apart = proximity.within(points, self.shapes(rows), distance)
        return point, rows[feature], apart

    def snap(self, records: Table, distance: float) -> tuple[Table, Index, Column]:
        """The CABD records that lie on a stream, with their features and measures."""
        points = proximity.shapes(records.geom)
        host = np.full(len(records), -1)
        point, feature, _ = self.near(points, distance)
        nearest = first_rows(point)
        host[point[nearest]] = feature[nearest]
        for row in np.flatnonzero(~is_null(records.named_blue_line_key)):
            named = self.connected[
                self.features.blue_line_key[self.connected] == records.named_blue_line_key[row]
            ]
            host[row] = (
                named[proximity.distances(points[row], self.shapes(named)).argmin()] if len(named) else -1
            )
        records, points, host = records.take(host >= 0), points[host >= 0], host[host >= 0]
        start, end = self.lines.first[host, M], self.lines.last[host, M]
        along = proximity.fractions_along(self.shapes(host), points) if len(host) else start
        return records, host, np.minimum(start + along * (end - start), end)


@lru_cache(maxsize=1)
def streams_of(features: Table, neighbour_features: Table) -> Streams:
    """Phases that follow one another in memory decode the same geometry once."""
    return Streams(features, neighbour_features)
