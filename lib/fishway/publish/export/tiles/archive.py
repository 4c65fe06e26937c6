"""Every layer's tiles, packed into one PMTiles archive."""

import gzip
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import groupby
from pathlib import Path

import pyarrow as pa
from pmtiles.reader import Reader
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import write

from fishway.publish.export.meanwhile import meanwhile
from fishway.publish.export.tiles import mvt
from fishway.publish.export.tiles.cutting import Cutter, Features
from fishway.publish.export.tiles.sheets import Sheets

TILES = "fishway.pmtiles"


def write_tiles(sheets: Sheets, credits: list[str], path: Path) -> None:
    """Write the archive of the sheets to `path`, with the `credits` in it."""
    spool_path = path.with_suffix(".sqlite")
    # The parts arrive group by group, and the archive wants whole tiles in Hilbert order.
    with closing(sqlite3.connect(spool_path)) as spool, write(path) as archive:
        spool.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE parts (tile INTEGER, layer TEXT, data BLOB); CREATE INDEX by_tile ON parts (tile, layer)"
        )
        schemas = _spool(spool, sheets.features())
        for tile, data in meanwhile(_compressed, _whole_tiles(spool, schemas)):
            archive.write_tile(tile, data)
        archive.finalize(_header(sheets.bounds), _metadata(schemas, credits))
    spool_path.unlink()


def tile_count(path: Path) -> int:
    """Of the archive at `path`."""
    with path.open("rb") as file:
        return Reader(lambda start, size: os.pread(file.fileno(), size, start)).header()[
            "addressed_tiles_count"
        ]


def _spool(spool: sqlite3.Connection, batches: Iterable[Features]) -> dict[str, pa.Schema]:
    """Returns the attributes of each layer."""
    cutter, schemas, tile_id = Cutter(), {}, cache(zxy_to_tileid)
    for features in batches:
        schemas[features.layer] = features.attributes.schema
        parts = ((tile_id(*tile), features.layer, data) for tile, data in cutter.parts(features))
        spool.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts)
    return schemas


def _whole_tiles(spool: sqlite3.Connection, schemas: dict[str, pa.Schema]) -> Iterator[tuple[int, bytes]]:
    keys = {name: tuple(schema.names) for name, schema in schemas.items()}
    in_order = spool.execute("SELECT tile, layer, data FROM parts ORDER BY tile, layer, rowid")
    for tile, of_tile in groupby(in_order, key=lambda part: part[0]):
        layers = [
            mvt.layer(name, keys[name], (data for *_, data in parts))
            for name, parts in groupby(of_tile, key=lambda part: part[1])
        ]
        yield tile, b"".join(layers)


def _compressed(tile: tuple[int, bytes]) -> tuple[int, bytes]:
    number, data = tile
    return number, gzip.compress(data, 4, mtime=0)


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
