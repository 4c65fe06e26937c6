"""The tiles' streams, natural barriers and crossings."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from psycopg import sql

from fishway.config.bundle import BUILT_SOURCES
from fishway.model.effects import BLOCKING
from fishway.publish.export import layers
from fishway.publish.export.degrees import Degrees
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.cutting import Features, Sheet
from fishway.publish.export.tiles.stream_layer import StreamColumns, stream_features
from fishway.table_io import read_table


def model_sheets(snapshot: Snapshot, streams: Path) -> Generator[Sheet, None, None]:
    """Those of each group in turn. `streams` is the GeoParquet file of the snapshot's streams."""
    sources = snapshot.cfg.sources_that("closes")
    columns, row_groups = StreamColumns.of(snapshot), layers.row_groups(streams)
    for wsg in snapshot.groups:
        if wsg in row_groups:
            closing = read_table(
                snapshot.conn, snapshot.query("closing_barriers"), {"wsg": wsg, "sources": sources}
            )
            yield partial(stream_features, streams, row_groups[wsg], columns, closing)
        barriers = snapshot.query("tile_barriers", wsg=sql.Literal(wsg), sources=sql.Literal(sources))
        names = ["id", "barrier_source", "barrier_subtype", "blocks_species", "name"]
        yield from _points(snapshot, "barriers", barriers, names)
        crossings = snapshot.query(
            "tile_crossings",
            wsg=sql.Literal(wsg),
            blocking=sql.Literal(list(BLOCKING)),
            # On an imported network they are all its barriers, and it may be far larger than a group.
            first_zoom_of_dams=sql.Literal(6 if snapshot.frame.is_atlas else 3),
            built_sources=sql.Literal(list(BUILT_SOURCES)),
        )
        yield from _points(snapshot, "crossings", crossings, ["id", "crossing_source", "barrier_status"])


def _points(snapshot: Snapshot, layer: str, statement: sql.Composed, names: list[str]) -> Iterator[Sheet]:
    fields = dict.fromkeys(names, pa.string()) | {
        "min_zoom": pa.int32(),
        "x": pa.float64(),
        "y": pa.float64(),
    }
    if len(rows := snapshot.read(statement, pa.schema(fields))):
        yield partial(_point_features, layer, rows)


def _point_features(layer: str, rows: pa.RecordBatch, degrees: Degrees) -> Iterator[Features]:
    points = shapely.points(degrees.mercator(np.column_stack([rows["x"], rows["y"]])))
    yield Features(layer, points, rows.drop_columns(["min_zoom", "x", "y"]), rows["min_zoom"].to_numpy())
