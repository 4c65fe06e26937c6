"""The three layers, from the database to GeoParquet."""

import json
from collections import defaultdict
from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from psycopg import sql
from pyproj import CRS

from fishway.publish.export.meanwhile import meanwhile
from fishway.publish.export.selection import Snapshot

BATCH_ROWS = 5_000


@dataclass(frozen=True)
class Layer:
    name: str
    relation: str
    key: str
    geometry_type: str


STREAMS = Layer("streams", "streams_vw", "segmented_stream_id", "LineString Z")
LAYERS = (
    STREAMS,
    Layer("barriers", "barriers", "barrier_id", "Point Z"),
    Layer("crossings", "crossings_vw", "aggregated_crossings_id", "Point Z"),
)

# Each type that is kept as a number or the like: the type that it is sent as, and its type in the files.
_KEPT_TYPES = {
    "bool": ("bool", pa.bool_()),
    "int2": ("int4", pa.int32()),
    "int4": ("int4", pa.int32()),
    "int8": ("int8", pa.int64()),
    "float4": ("float8", pa.float64()),
    "float8": ("float8", pa.float64()),
    "numeric": ("float8", pa.float64()),
    "date": ("date", pa.date32()),
}


def _column(name: str, postgres_type: str) -> tuple[sql.Composed, pa.Field]:
    """Lists become `;`-joined text and M is dropped, so that every format holds the same columns."""
    if postgres_type == "geometry":
        expression, arrow_type = "ST_AsBinary(ST_Force3DZ({}), 'NDR')", pa.binary()
    elif postgres_type.startswith("_"):
        expression, arrow_type = "array_to_string({}, ';')", pa.string()
    else:
        sent_as, arrow_type = _KEPT_TYPES.get(postgres_type, ("text", pa.string()))
        expression = "{}::" + sent_as
    return sql.SQL(expression).format(sql.Identifier(name)), pa.field(name, arrow_type)


def _geoparquet_metadata(layer: Layer, crs: str) -> dict[str, str]:
    column = {"encoding": "WKB", "geometry_types": [layer.geometry_type], "crs": CRS(crs).to_json_dict()}
    return {"geo": json.dumps({"version": "1.1.0", "primary_column": "geom", "columns": {"geom": column}})}


def write_parquet(snapshot: Snapshot, layer: Layer, path: Path, only: Collection[str] | None = None) -> int:
    """Write a layer, or `only` some columns, so that no row group mixes two groups. Returns the count of rows."""
    types = snapshot.column_types(layer.relation)
    columns = [_column(name, kind) for name, kind in types.items() if only is None or name in only]
    schema = pa.schema([field for _, field in columns], _geoparquet_metadata(layer, snapshot.frame.crs))

    def batches() -> Generator[pa.RecordBatch, None, None]:
        for wsg in snapshot.groups:
            statement = snapshot.query(
                "layer_rows",
                relation=layer.relation,
                columns=sql.SQL(", ").join(expression for expression, _ in columns),
                key=layer.key,
                wsg=sql.Literal(wsg),
            )
            with snapshot.arrow(statement, schema, BATCH_ROWS) as of_group:
                yield from of_group

    def write(rows: pa.RecordBatch) -> int:
        writer.write_batch(rows)
        return len(rows)

    with pq.ParquetWriter(path, schema, compression="zstd") as writer, closing(batches()) as read:
        return sum(meanwhile(write, read))


def row_groups(path: Path) -> dict[str, list[int]]:
    """For each watershed group with rows in a layer's file, the numbers of its row groups."""
    metadata, found = pq.read_metadata(path), defaultdict(list)
    column = metadata.schema.names.index("watershed_group_code")
    for number in range(metadata.num_row_groups):
        found[metadata.row_group(number).column(column).statistics.min].append(number)
    return dict(found)
