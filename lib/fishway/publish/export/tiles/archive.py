"""Every layer's tiles, packed into one PMTiles archive."""

import gzip
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import write

from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles import mvt
from fishway.publish.export.tiles.cutting import Cutter, Features
from fishway.publish.export.tiles.land_layers import land_features
from fishway.publish.export.tiles.model_layers import model_features

_ITEMS_AHEAD = 4
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def write_tiles(snapshot: Snapshot, credits: list[str], path: Path) -> int:
    """Write the archive of a snapshot to `path`, with the `credits` in it. Returns the count of tiles."""
    spool_path = path.with_suffix(".sqlite")
    # The parts arrive group by group, and the archive wants whole tiles in Hilbert order.
    with (
        closing(sqlite3.connect(spool_path)) as spool,
        closing(model_features(snapshot)) as of_model,
        closing(land_features(snapshot)) as of_land,
        write(path) as archive,
    ):
        spool.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE parts (tile INTEGER, layer TEXT, data BLOB); CREATE INDEX by_tile ON parts (tile, layer)"
        )
        schemas = _spool(spool, chain(of_model, of_land))
        for tile, data in _meanwhile(_compressed, _whole_tiles(spool, schemas)):
            archive.write_tile(tile, data)
        archive.finalize(_header(snapshot.bounds), _metadata(schemas, credits))
    spool_path.unlink()
    return archive.addressed_tiles


def _spool(spool: sqlite3.Connection, batches: Iterable[Features]) -> dict[str, pa.Schema]:
    """Returns the attributes of each layer."""
    cutter, schemas, tile_id = Cutter(), {}, cache(zxy_to_tileid)

    def cut(features: Features) -> list[tuple[int, str, bytes]]:
        schemas[features.layer] = features.attributes.schema
        return [(tile_id(*tile), features.layer, data) for tile, data in cutter.parts(features)]

    for parts in _meanwhile(cut, batches):
        spool.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts)
    return schemas


def _whole_tiles(spool: sqlite3.Connection, schemas: dict[str, pa.Schema]) -> Iterator[tuple[int, bytes]]:
    in_order = spool.execute("SELECT tile, layer, data FROM parts ORDER BY tile, layer, rowid")
    for tile, of_tile in groupby(in_order, key=lambda part: part[0]):
        layers = [
            mvt.layer(name, schemas[name].names, (data for *_, data in parts))
            for name, parts in groupby(of_tile, key=lambda part: part[1])
        ]
        yield tile, b"".join(layers)


def _compressed(tile: tuple[int, bytes]) -> tuple[int, bytes]:
    number, data = tile
    return number, gzip.compress(data, 4, mtime=0)


def _meanwhile(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, but one other thread does the work, in order, while this one fetches the next few items."""
    with ThreadPoolExecutor(1) as thread:
        pending: deque[Future[_Result]] = deque()
        for item in items:
            pending.append(thread.submit(work, item))
            if len(pending) > _ITEMS_AHEAD:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)


def _header(bounds: list[float]) -> dict[str, object]:
    west, south, east, north = bounds
    # The format cannot say that bounds cross the antimeridian.
    if west < -180 or east > 180:
        west, east = -180, 180
    edges = {"min_lon_e7": west, "min_lat_e7": south, "max_lon_e7": east, "max_lat_e7": north}
    header: dict[str, object] = {edge: round(degrees * 1e7) for edge, degrees in edges.items()}
    return header | {"tile_type": TileType.MVT, "tile_compression": Compression.GZIP}


def _metadata(schemas: dict[str, pa.Schema], credits: list[str]) -> dict[str, object]:
    def fields(schema: pa.Schema) -> dict[str, str]:
        return {field.name: "Number" if pa.types.is_integer(field.type) else "String" for field in schema}

    layers = [{"id": name, "fields": fields(schema)} for name, schema in schemas.items()]
    return {"name": "Fishway", "attribution": " ".join(credits), "vector_layers": layers}
