"""Vector tiles, cut by PostGIS and packed into one PMTiles archive."""

import gzip
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import write
from psycopg import sql

from fishway.publish.export.selection import Snapshot

# A tile unit is about 1.4 m here, finer than the Freshwater Atlas; maps magnify these tiles beyond it.
MAX_ZOOM = 12


def _features(snapshot: Snapshot) -> Iterator[tuple[str, sql.Composed]]:
    species = snapshot.mapped_species
    codes = sql.SQL(", ").join(
        sql.SQL("{}, nullif({}, '')").format(f"mapping_code_{x}", sql.Identifier(f"mapping_code_{x}"))
        for x in species
    )
    closing_sources = sql.Literal(snapshot.cfg.sources_that("closes"))
    zoom = sql.Literal(MAX_ZOOM)
    streams = snapshot.query("tile_streams", codes=codes, max_zoom=zoom)
    yield "streams", snapshot.query("tile_streams_merged", segments=streams, max_zoom=zoom)
    yield "streams", streams
    yield "barriers", snapshot.query("tile_barriers", sources=closing_sources, max_zoom=zoom)
    yield "crossings", snapshot.query("tile_crossings", max_zoom=zoom)


def _metadata(snapshot: Snapshot, credits: list[str]) -> dict[str, object]:
    streams = {f"mapping_code_{x}": "String" for x in snapshot.mapped_species}
    streams |= dict.fromkeys(["id", "gnis_name", "barrier_below"], "String") | {"stream_order": "Number"}
    fields = {
        "streams": streams,
        "barriers": dict.fromkeys(["id", "barrier_source", "barrier_subtype", "blocks_species"], "String"),
        "crossings": dict.fromkeys(["id", "crossing_source", "barrier_status"], "String"),
    }
    return {
        "name": "Fishway",
        "attribution": " ".join(credits),
        "vector_layers": [{"id": layer, "fields": columns} for layer, columns in fields.items()],
    }


def write_tiles(snapshot: Snapshot, credits: list[str], path: Path) -> int:
    """Returns the count of tiles."""
    spool_path = path.with_suffix(".sqlite")
    # The layers arrive one after another, and the archive wants whole tiles in Hilbert order.
    with closing(sqlite3.connect(spool_path)) as spool, write(path) as archive:
        spool.execute("CREATE TABLE parts (tile INTEGER, layer TEXT, data BLOB, PRIMARY KEY (tile, layer))")
        for layer, features in _features(snapshot):
            statement = snapshot.query(
                "tiles", features=features, layer=sql.Literal(layer), max_zoom=sql.Literal(MAX_ZOOM)
            )
            for rows in snapshot.batches(statement, 32):
                parts = ((zxy_to_tileid(z, x, y), layer, data) for z, x, y, data in rows)
                spool.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts)
        in_order = spool.execute("SELECT tile, data FROM parts ORDER BY tile, layer")
        for tile, layers in groupby(in_order, key=lambda part: part[0]):
            archive.write_tile(tile, gzip.compress(b"".join(data for _, data in layers), 6, mtime=0))
        edges = ("min_lon_e7", "min_lat_e7", "max_lon_e7", "max_lat_e7")
        header = {edge: round(degrees * 1e7) for edge, degrees in zip(edges, snapshot.bounds, strict=True)}
        archive.finalize(
            header | {"tile_type": TileType.MVT, "tile_compression": Compression.GZIP},
            _metadata(snapshot, credits),
        )
    spool_path.unlink()
    return archive.addressed_tiles
