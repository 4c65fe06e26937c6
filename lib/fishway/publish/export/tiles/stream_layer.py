"""The tiles' streams, from their GeoParquet file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from fishway.config.rules import AccessModel
from fishway.publish.export.degrees import Degrees
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.closing_barriers import ClosingBarriers
from fishway.publish.export.tiles.cutting import MAX_ZOOM, Features
from fishway.publish.export.tiles.repeated_texts import relabelled
from fishway.table import Column, Index, Table, starts_run

_FIRST_ZOOM_BY_ORDER = np.array([9, 9, 8, 7, 6, 5, 3])
_FIRST_ZOOM_OF_LARGEST = 7  # so that a network of small streams is seen whole
_WKB_HEADER_BYTES, _WKB_VERTEX_BYTES = 9, 24


@dataclass(frozen=True)
class StreamColumns:
    """Which columns of the streams the tiles are made from."""

    species: list[str]
    models: Mapping[str, AccessModel]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "StreamColumns":
        names = sorted({model for model, _ in snapshot.cfg.mapping_subjects.values()})
        return cls(snapshot.mapped_species, {name: snapshot.cfg.access_models[name] for name in names})

    @property
    def repetitive(self) -> list[str]:
        return [
            *("watershed_group_code", "gnis_name", "barriers_anthropogenic_dnstr"),
            *(f"mapping_code_{x}" for x in self.species),
            *(f"barriers_{name}_dnstr" for name in self.models),
        ]

    @property
    def names(self) -> list[str]:
        others = ["segmented_stream_id", "watershed_key", "blue_line_key", "stream_order", "geom"]
        return [*self.repetitive, *others]


def stream_features(
    path: Path, row_groups: list[int], columns: StreamColumns, barriers: Table, degrees: Degrees
) -> Iterator[Features]:
    """Every segment of a group at the greatest zoom. Below it, neighbours that look alike are one line."""
    with pq.ParquetFile(path, read_dictionary=columns.repetitive) as file:
        [rows] = (
            file.read_row_groups(row_groups, columns.names, use_threads=False).combine_chunks().to_batches()
        )
    attributes = _attributes(rows, columns, ClosingBarriers(barriers, degrees))
    exact, segment = _vertices(rows["geom"])
    xy = degrees.mercator(exact)
    yield Features(
        "streams", shapely.linestrings(xy, indices=segment), attributes, np.full(len(rows), MAX_ZOOM)
    )

    first_vertex = np.flatnonzero(starts_run(segment))
    looks = (each.dictionary_encode().indices.fill_null(-1) for each in attributes.drop_columns("id").columns)
    starts_line = starts_run(*(each.to_numpy() for each in looks))
    starts_line |= (exact[first_vertex] != exact[first_vertex - 1]).any(axis=1)
    merged = attributes.filter(starts_line)
    merged = merged.set_column(0, "id", pa.nulls(len(merged), pa.string()))
    order = merged["stream_order"].fill_null(1).to_numpy()
    min_zoom = _FIRST_ZOOM_BY_ORDER.take(order, mode="clip")
    min_zoom[order == order.max()] = min(min_zoom.min(), _FIRST_ZOOM_OF_LARGEST)
    joined = shapely.linestrings(xy, indices=(np.cumsum(starts_line) - 1)[segment])
    yield Features("streams", joined, merged, min_zoom, MAX_ZOOM - 1)


def _attributes(rows: pa.RecordBatch, columns: StreamColumns, closing: ClosingBarriers) -> pa.RecordBatch:
    names = relabelled(rows["gnis_name"])
    # The key tells apart two streams of one name.
    key = pc.coalesce(rows["watershed_key"], rows["blue_line_key"])
    attributes = {
        "id": rows["segmented_stream_id"],
        "group": rows["watershed_group_code"],
        "gnis_name": names,
        "watershed_key": pc.if_else(names.is_valid(), key, None),
        "stream_order": rows["stream_order"],
        "barrier_below": relabelled(rows["barriers_anthropogenic_dnstr"], lambda ids: ids.partition(";")[0]),
    }
    for x in columns.species:
        attributes[f"mapping_code_{x}"] = relabelled(rows[f"mapping_code_{x}"])
    for name, model in columns.models.items():
        attributes[f"closed_by_{name}"] = closing.lowest(model, rows[f"barriers_{name}_dnstr"])
    return pa.record_batch(attributes)


def _vertices(lines: pa.Array) -> tuple[Column, Index]:
    """The x and y of each vertex, and its line. The WKB is as `layers` writes it: little-endian, with Z."""
    bodies = pc.binary_slice(lines, _WKB_HEADER_BYTES, 2**31 - 1)
    counts = pc.binary_length(bodies).to_numpy() // _WKB_VERTEX_BYTES
    xyz = np.frombuffer(bodies.buffers()[2], "<f8", 3 * counts.sum()).reshape(-1, 3)
    return xyz[:, :2], np.repeat(np.arange(len(lines)), counts)
