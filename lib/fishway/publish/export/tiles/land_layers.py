"""The tiles' roads, railways, lakes and wetlands: whatever is loaded in and around the groups."""

from collections.abc import Generator, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import shapely

from fishway.publish.export import surroundings
from fishway.publish.export.degrees import Degrees
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.cutting import MAX_ZOOM, Features, Sheet, single_parts
from fishway.table import Column, Index

_BATCH_ROWS = 20_000
_FIRST_ZOOM_BY_KIND = {"highway": 5, "railway": 7, "main": 8, "local": 10, "resource": 11, "trail": 12}
_TILE_PX, _SMALLEST_WATER_PX, _SMALLEST_NAMED_PX = 512, 3, 12
_SCHEMA = pa.schema({"kind": pa.string(), "name": pa.string(), "geom": pa.binary()})


def land_sheets(snapshot: Snapshot) -> Generator[Sheet, None, None]:
    """Those of each table in turn, a batch at a time."""
    for tables, features in ((surroundings.roads, _roads), (surroundings.waters, _waters)):
        for table in tables(snapshot):
            with snapshot.arrow(snapshot.query("tile_land", rows=table), _SCHEMA, _BATCH_ROWS) as batches:
                yield from (partial(features, rows) for rows in batches)


def _shapes(rows: pa.RecordBatch, degrees: Degrees) -> Column:
    stored = shapely.from_wkb(rows["geom"].to_numpy(zero_copy_only=False), on_invalid="ignore")
    return shapely.transform(stored, degrees.mercator)


def _roads(rows: pa.RecordBatch, degrees: Degrees) -> Iterator[Features]:
    lines, source = single_parts(_shapes(rows, degrees), 1)
    attributes = rows.drop_columns("geom").take(source)
    min_zoom = np.array([_FIRST_ZOOM_BY_KIND[kind] for kind in attributes["kind"].to_pylist()])
    yield Features("roads", lines, attributes, min_zoom)


def _waters(rows: pa.RecordBatch, degrees: Degrees) -> Iterator[Features]:
    shapes = _shapes(rows, degrees)
    is_broken = ~shapely.is_valid(shapes)
    shapes[is_broken] = shapely.make_valid(shapes[is_broken], method="structure", keep_collapsed=False)
    polygons, source = single_parts(shapes, 2)
    attributes = rows.drop_columns("geom").take(source)
    yield Features("waters", polygons, attributes, _first_zoom(polygons, _SMALLEST_WATER_PX))
    # A name is a point of its own, or else each tile's piece of a large lake would be named.
    is_named = attributes["name"].is_valid().to_numpy(zero_copy_only=False)
    named = polygons[is_named]
    middles = shapely.point_on_surface(named)
    yield Features(
        "water_names", middles, attributes.filter(is_named), _first_zoom(named, _SMALLEST_NAMED_PX)
    )


def _first_zoom(polygons: Column, pixels: int) -> Index:
    """The zoom at which each is that many pixels across."""
    across = np.sqrt(shapely.area(polygons)).clip(min=1e-12) * _TILE_PX
    return np.ceil(np.log2(pixels / across)).clip(3, MAX_ZOOM).astype(np.int64)
