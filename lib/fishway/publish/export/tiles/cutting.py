"""Cut features into the tiles of every zoom at which they show."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from fishway.publish.export.degrees import Degrees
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


# Rows as the database gave them, bound by `partial` to the function that makes features of them.
Sheet = Callable[[Degrees], Iterator[Features]]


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
            of_pieces = codes.take(rows[source[drawn]], axis=0)
            tags, tables = self._tagged(features.layer, tiles, tile, of_pieces, values)
            encoded = mvt.runs(mvt.features(tags, geometries, dimensions), np.bincount(tile))
            yield from zip(tiles, map(bytes.__add__, tables, encoded), strict=True)

    def _tagged(
        self, layer: str, tiles: list[Tile], tile: Index, codes: Index, values: pa.Array
    ) -> tuple[pa.Array, list[bytes]]:
        """Each row's tags, which point into its own tile's table of values, and what each tile's table gains."""
        has_value = codes >= 0
        in_tile = pa.array((tile[:, None] * len(values) + codes)[has_value]).dictionary_encode()
        used_in, used = np.divmod(in_tile.dictionary.to_numpy(), max(len(values), 1))
        counts = np.bincount(used_in, minlength=len(tiles))
        first = np.array([self._values_so_far[each, layer] for each in tiles]) - (np.cumsum(counts) - counts)
        for each, count in zip(tiles, counts.tolist(), strict=True):
            self._values_so_far[each, layer] += count
        numbers = (first[used_in] + np.arange(len(used))).take(in_tile.indices.to_numpy())
        keys = np.broadcast_to(np.arange(codes.shape[1]), codes.shape)[has_value]
        return mvt.tags(keys, numbers, has_value.sum(axis=1)), mvt.runs(values.take(used), counts)


def _coded(attributes: pa.RecordBatch) -> tuple[Index, pa.Array]:
    """The different values, encoded, and for each feature and column the place of its own, or -1."""
    columns = [column.dictionary_encode() for column in attributes.columns]
    distinct = pa.concat_arrays([mvt.values(each.dictionary) for each in columns]).dictionary_encode()
    ends = np.cumsum([len(each.dictionary) for each in columns])
    places = np.split(distinct.indices.to_numpy(), ends[:-1])
    codes = [
        np.append(own, -1)[column.indices.fill_null(-1).to_numpy()]
        for own, column in zip(places, columns, strict=True)
    ]
    return np.column_stack(codes), distinct.dictionary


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
    # `get_parts` copies every shape, so it is given only those that may have several.
    is_multiple = shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT
    counts = np.where(is_multiple, shapely.get_num_geometries(shapes), 1)
    source = np.repeat(np.arange(len(shapes)), counts)
    parts = shapes[source]
    parts[is_multiple[source]] = shapely.get_parts(shapes[is_multiple])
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
        rings, ring_of = shapely.get_rings(shapely.orient_polygons(pieces), return_index=True)
        is_empty = shapely.is_empty(rings)
        paths, piece_of = rings[~is_empty], ring_of[~is_empty]
    sizes, exact = shapely.get_num_coordinates(paths), shapely.get_coordinates(paths)
    exact *= 2**zoom * mvt.EXTENT
    exact -= np.repeat(corners[piece_of] * float(mvt.EXTENT), sizes, axis=0)
    # Each x and y is held as one number, since rows of two are several times as slow to compare and pick.
    vertices = np.rint(exact, out=exact).astype(np.int32).view(np.int64).ravel()
    first, is_kept = np.cumsum(sizes) - sizes, np.ones(len(vertices), dtype=bool)
    is_kept[1:] = vertices[1:] != vertices[:-1]
    is_kept[first] = True
    vertices, sizes = vertices[is_kept], np.add.reduceat(is_kept, first, dtype=np.int64)

    ends = np.cumsum(sizes)
    is_drawn = sizes - (dimensions == 2) > dimensions
    is_kept = np.repeat(is_drawn, sizes)
    if dimensions == 2:
        is_kept[ends - 1], sizes = False, sizes - 1
    xy, piece = vertices[is_kept].view(np.int32).reshape(-1, 2), piece_of[is_drawn]
    return mvt.geometries(xy, sizes[is_drawn], piece, dimensions), piece[starts_run(piece)]
