"""Cut features into the tiles of every zoom at which they show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from fishway.publish.export.tiles import mvt
from fishway.table import Column, Index, starts_run

# A tile unit is about 1.4 m here, finer than the Freshwater Atlas; maps magnify these tiles beyond it.
MAX_ZOOM = 12
_MARGIN = 1 / 64  # of a tile, so that wide lines meet across its edge
_DETAIL = 1 / 2048  # of a tile: a quarter of a pixel

Tile = tuple[int, int, int]  # zoom, x and y


@dataclass(frozen=True)
class Features:
    """Single points, lines or polygons, all of one kind, on the square of `Degrees.mercator`."""

    layer: str
    shapes: Column
    attributes: pa.RecordBatch  # the same columns for every batch of a layer
    min_zoom: Index
    max_zoom: int = MAX_ZOOM


class Cutter:
    """It counts the values that each tile's layers hold so far, since later parts number theirs after those."""

    def __init__(self) -> None:
        self._values_so_far: Counter[tuple[Tile, str]] = Counter()

    def parts(self, features: Features) -> Iterator[tuple[Tile, bytes]]:
        """For each tile that the features show in, a part of their layer."""
        if not len(features.shapes):
            return
        codes, values = _coded(features.attributes)
        shapes, rows = features.shapes, np.arange(len(features.shapes))
        dimensions = int(shapely.get_dimensions(shapes[0]))
        for zoom in range(features.max_zoom, features.min_zoom.min() - 1, -1):
            shows = features.min_zoom[rows] <= zoom
            shapes, rows = shapes[shows], rows[shows]
            if dimensions and zoom < MAX_ZOOM:
                shapes, rows = _simplified(shapes, rows, _DETAIL / 2**zoom, dimensions)
            pieces, source, corners = _pieces(shapes, zoom, dimensions)
            geometries, drawn = _geometries(pieces, corners, zoom, dimensions)
            if not len(drawn):
                continue
            corners = corners[drawn]
            starts_tile = starts_run(*corners.T)
            tiles = [(zoom, x % 2**zoom, y) for x, y in corners[starts_tile].tolist()]
            tile = np.cumsum(starts_tile) - 1
            numbers, tables = self._numbered(features.layer, tiles, tile, codes[rows[source[drawn]]], values)
            encoded = mvt.runs(mvt.features(mvt.tags(numbers), geometries, dimensions), np.bincount(tile))
            yield from zip(tiles, map(bytes.__add__, tables, encoded), strict=True)

    def _numbered(
        self, layer: str, tiles: list[Tile], tile: Index, codes: Index, values: pa.Array
    ) -> tuple[Index, list[bytes]]:
        """Each code's place in its own tile's table of values, and what each tile's table gains."""
        has_value = codes >= 0
        in_tile = pa.array((tile[:, None] * len(values) + codes)[has_value]).dictionary_encode()
        used_in, used = np.divmod(in_tile.dictionary.to_numpy(), max(len(values), 1))
        counts = np.bincount(used_in, minlength=len(tiles))
        first = np.array([self._values_so_far[each, layer] for each in tiles]) - (np.cumsum(counts) - counts)
        for each, count in zip(tiles, counts.tolist(), strict=True):
            self._values_so_far[each, layer] += count
        numbers = np.full(codes.shape, -1)
        numbers[has_value] = (first[used_in] + np.arange(len(used)))[in_tile.indices.to_numpy()]
        return numbers, mvt.runs(values.take(used), counts)


def _coded(attributes: pa.RecordBatch) -> tuple[Index, pa.Array]:
    """The different values, encoded, and for each feature and column the place of its own, or -1."""
    place_of: dict[bytes, int] = {}
    codes = []
    for column in attributes.columns:
        coded = column.dictionary_encode()
        places = [
            place_of.setdefault(each, len(place_of)) for each in mvt.values(coded.dictionary).to_pylist()
        ]
        codes.append(np.array([*places, -1])[coded.indices.fill_null(-1).to_numpy()])
    return np.column_stack(codes), pa.array(list(place_of), pa.binary())


def _simplified(shapes: Column, rows: Index, tolerance: float, dimensions: int) -> tuple[Column, Index]:
    shapes = shapes.copy()
    has_detail = shapely.get_num_coordinates(shapes) > 2
    shapes[has_detail] = shapely.simplify(shapes[has_detail], tolerance, preserve_topology=False)
    if dimensions < 2:
        return shapes, rows
    shapes, source = single_parts(shapes, dimensions)
    return shapes, rows[source]


def single_parts(shapes: Column, dimensions: int) -> tuple[Column, Index]:
    """The points, lines or polygons in these shapes, and the row that each is from."""
    parts, source = shapely.get_parts(shapes, return_index=True)
    kept = (shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)
    return parts[kept], source[kept]


def _pieces(shapes: Column, zoom: int, dimensions: int) -> tuple[Column, Index, Index]:
    """In order of tile: each shape's piece in each tile that it touches, its row, and that tile's x and y."""
    bounds = shapely.bounds(shapes).reshape(-1, 4) * 2**zoom
    first = np.floor(bounds[:, :2] - _MARGIN).astype(np.int64)
    spans = np.floor(bounds[:, 2:] + _MARGIN).astype(np.int64) - first + 1
    counts = spans.prod(axis=1)
    source = np.repeat(np.arange(len(shapes)), counts)
    nth = np.arange(len(source)) - (np.cumsum(counts) - counts)[source]
    corners = first[source] + np.column_stack(np.divmod(nth, spans[source, 1]))
    reach = np.hstack([corners - _MARGIN, corners + 1 + _MARGIN])
    is_whole = ((bounds[source, :2] >= reach[:, :2]) & (bounds[source, 2:] <= reach[:, 2:])).all(axis=1)

    pieces, pairs = [shapes[source[is_whole]]], [np.flatnonzero(is_whole)]
    to_clip = np.flatnonzero(~is_whole)
    if len(to_clip):
        to_clip = to_clip[np.lexsort(corners[to_clip].T)]
        by_tile = np.split(to_clip, np.flatnonzero(starts_run(*corners[to_clip].T))[1:])
        clipped = [shapely.clip_by_rect(shapes[source[each]], *reach[each[0]] / 2**zoom) for each in by_tile]
        parts, part_of = single_parts(np.concatenate(clipped), dimensions)
        pieces, pairs = [*pieces, parts], [*pairs, to_clip[part_of]]
    pair = np.concatenate(pairs)
    order = np.lexsort([pair, *corners[pair].T])
    pair = pair[order]
    is_on_earth = (corners[pair, 1] >= 0) & (corners[pair, 1] < 2**zoom)
    return np.concatenate(pieces)[order][is_on_earth], source[pair[is_on_earth]], corners[pair[is_on_earth]]


def _geometries(pieces: Column, corners: Index, zoom: int, dimensions: int) -> tuple[pa.Array, Index]:
    """The drawing commands of the pieces that are large enough to draw, and which those are."""
    paths, piece_of = pieces, np.arange(len(pieces))
    if dimensions == 2:
        paths, piece_of = shapely.get_rings(shapely.orient_polygons(pieces), return_index=True)
    exact, path = shapely.get_coordinates(paths, return_index=True)
    xy = np.rint((exact * 2**zoom - corners[piece_of[path]]) * mvt.EXTENT).astype(np.int64)
    has_moved = starts_run(path, *xy.T)
    xy, path = xy[has_moved], path[has_moved]
    if dimensions == 2:
        is_last = np.roll(starts_run(path), -1)
        xy, path = xy[~is_last], path[~is_last]
    is_drawn = (np.bincount(path) > dimensions)[path]
    xy, path = xy[is_drawn], path[is_drawn]
    piece = piece_of[path]
    return mvt.geometries(xy, path, piece, dimensions), piece[starts_run(piece)]
