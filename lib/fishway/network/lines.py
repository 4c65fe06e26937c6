"""Measured 3D lines in one flat array: lengths, points at a measure, and pieces between measures."""

import struct
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from fishway.errors import UsageError
from fishway.table import Column, Index, expand, objects

_ATLAS_SRID = 3005
_ZM_AND_SRID = 0xE0000000
_POINT, _LINE = (struct.pack("<BI", 1, _ZM_AND_SRID | kind) for kind in (1, 2))
X, Y, Z, M = range(4)


@dataclass(frozen=True)
class Lines:
    vertices: Column  # one row of x, y, z, m for each vertex
    offsets: Index  # line i is vertices[offsets[i]:offsets[i + 1]]
    srid: int

    @classmethod
    def from_ewkb(cls, geometries: Column) -> "Lines":
        blobs = geometries.tolist()
        srid = blobs[0][5:9] if blobs and blobs[0] else bytes(4)
        header = _LINE + srid
        counts = np.fromiter(map(len, filter(None, blobs)), dtype=np.int64) // 32
        if (counts >= 2).sum() < len(blobs) or not all(map(bytes.startswith, blobs, repeat(header))):
            raise UsageError("Every stream must be a LineString with Z and M, and all in one projection.")
        vertices = np.frombuffer(b"".join([blob[13:] for blob in blobs]), dtype="<f8").reshape(-1, 4)
        return cls(vertices, np.concatenate([[0], np.cumsum(counts)]), int.from_bytes(srid, "little"))

    def to_ewkb(self) -> Column:
        """Each line as a LineStringZM, in bytes."""
        data, bounds = self.vertices.ravel().view(np.uint8).data, (self.offsets * 32).tolist()
        counts = np.diff(self.offsets).tolist()
        headers = {count: _LINE + struct.pack("<II", self.srid, count) for count in set(counts)}
        return objects(
            headers[count] + data[start:stop]
            for count, start, stop in zip(counts, bounds, bounds[1:], strict=False)
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def first(self) -> Column:
        return self.vertices[self.offsets[:-1]]

    @cached_property
    def last(self) -> Column:
        return self.vertices[self.offsets[1:] - 1]

    @cached_property
    def boxes(self) -> tuple[Column, Column]:
        """The least x and y of each line, and the greatest."""
        xy, starts = self.vertices[:, :2], self.offsets[:-1]
        return np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)

    def take(self, rows: Index) -> "Lines":
        """These lines, in this order."""
        start, stop = self.offsets[rows], self.offsets[rows + 1]
        vertices = self.vertices.take(expand(start, stop)[1], axis=0)
        return Lines(vertices, np.concatenate([[0], np.cumsum(stop - start)]), self.srid)

    @cached_property
    def line_of_vertex(self) -> Index:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def _steps(self) -> Column:
        """The distance in plan from the vertex before, along the same line."""
        dx, dy = (np.diff(self.vertices[:, axis]) for axis in (X, Y))
        steps = np.zeros(len(self.vertices))
        np.sqrt(dx * dx + dy * dy, out=steps[1:])
        steps[self.offsets[:-1]] = 0
        return steps

    @cached_property
    def lengths(self) -> Column:
        """In metres. The Atlas defines them in plan; any other network's measures are true, and its projection not."""
        return self._lengths_in_plan if self.srid == _ATLAS_SRID else self.last[:, M] - self.first[:, M]

    @cached_property
    def _lengths_in_plan(self) -> Column:
        return np.bincount(self.line_of_vertex, self._steps, minlength=len(self))

    def fractions(self) -> Column:
        """How far along its line each vertex is, from 0 to 1."""
        travelled = np.cumsum(self._steps)
        counts = np.diff(self.offsets)
        along = travelled - np.repeat(travelled[self.offsets[:-1]], counts)
        return along / np.repeat(np.maximum(self._lengths_in_plan, 1e-300), counts)

    def at(self, line: Index, measure: Column) -> Column:
        """The x, y, z and m of each line at a measure, which is held to the line's ends."""
        return self._between(self._edge(line, measure), measure)

    def elevation_at(self, line: Index, measure: Column) -> Column:
        """The z of each line at a measure."""
        edge = self._edge(line, measure)
        z = self.vertices[:, Z]
        low = z[edge]
        return low + (z[1:][edge] - low) * self._share(edge, measure)

    def pieces(self, line: Index, start: Column, end: Column) -> "Lines":
        """The part of each line from one measure to another."""
        measures = self.vertices[:, M]
        is_first, is_last = start <= self.first[line, M], end >= self.last[line, M]
        first_edge = np.where(is_first, self.offsets[line], self._edge(line, start))
        last_edge = self._edge(line, end)
        last_edge -= (measures[last_edge] >= end) & (last_edge > first_edge)
        last_edge = np.where(is_last, self.offsets[line + 1] - 2, last_edge)
        vertices = self.vertices.take(expand(first_edge, last_edge + 2)[1], axis=0)
        offsets = np.concatenate([[0], np.cumsum(last_edge + 2 - first_edge)])
        vertices[offsets[:-1][~is_first]] = self._between(first_edge[~is_first], start[~is_first])
        vertices[offsets[1:][~is_last] - 1] = self._between(last_edge[~is_last], end[~is_last])
        return Lines(vertices, offsets, self.srid)

    @cached_property
    def _measures(self) -> Column:
        return self.vertices[:, M].copy()  # side by side in memory, they are quicker to look up

    @cached_property
    def _axis(self) -> tuple[Column, Column]:
        """All lines laid end to end, a metre apart: each line's shift, and each vertex's place."""
        spans = self.last[:, M] - self.first[:, M] + 1
        shift = np.cumsum(spans) - spans - self.first[:, M]
        return shift, self._measures + np.repeat(shift, np.diff(self.offsets))

    def _edge(self, line: Index, measure: Column) -> Index:
        shift, axis = self._axis
        edge = np.searchsorted(axis, measure + shift[line], side="right") - 1
        return np.clip(edge, self.offsets[line], self.offsets[line + 1] - 2)

    def _share(self, edge: Index, measure: Column) -> Column:
        low, high = self._measures[edge], self._measures[1:][edge]
        return np.clip((measure - low) / np.maximum(high - low, 1e-300), 0, 1)

    def _between(self, edge: Index, measure: Column) -> Column:
        low, high = self.vertices[edge], self.vertices[edge + 1]
        points = low + (high - low) * self._share(edge, measure)[:, None]
        points[:, M] = measure
        return points


def zero_unknown_z(vertices: Column) -> None:
    """Put 0, in place, for each z that is NaN: a change of projection would make its x and y NaN too."""
    vertices[np.isnan(vertices[:, Z]), Z] = 0


def points_to_ewkb(points: Column, srid: int) -> Column:
    """Rows of x, y, z and m as EWKB."""
    header, data = _POINT + struct.pack("<I", srid), points.tobytes()
    return objects(header + data[start : start + 32] for start in range(0, len(data), 32))
