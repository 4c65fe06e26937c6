"""The three layers: from the database to GeoParquet, and from there to the formats that GDAL writes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
from psycopg import sql
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from fishway.errors import FishwayError
from fishway.publish.export.selection import Snapshot

BC_ALBERS = "EPSG:3005"
BATCH_ROWS = 5_000


@dataclass(frozen=True)
class Layer:
    name: str
    relation: str
    key: str
    geometry_type: str


LAYERS = (
    Layer("streams", "streams_vw", "segmented_stream_id", "LineString Z"),
    Layer("barriers", "barriers", "barrier_id", "Point Z"),
    Layer("crossings", "crossings_vw", "aggregated_crossings_id", "Point Z"),
)

_ARROW_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int32(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float64(),
    "float8": pa.float64(),
    "date": pa.date32(),
}

_GDAL_SETTINGS = {
    # A GeoPackage records when it was written, and builds its index by the machine's memory and cores.
    "OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z",
    "OGR_GPKG_MAX_RAM_USAGE_RTREE": str(256 * 2**20),
    "OGR_GPKG_ALLOW_THREADED_RTREE": "NO",
}


def _column(name: str, postgres_type: str) -> tuple[sql.Composed, pa.Field]:
    """Lists become `;`-joined text and M is dropped, so that every format holds the same columns."""
    if postgres_type == "geometry":
        expression, arrow_type = "ST_AsBinary(ST_Force3DZ({}), 'NDR')", pa.binary()
    elif postgres_type == "numeric":
        expression, arrow_type = "{}::float8", pa.float64()
    elif postgres_type.startswith("_"):
        expression, arrow_type = "array_to_string({}, ';')", pa.string()
    elif postgres_type in _ARROW_TYPES:
        expression, arrow_type = "{}", _ARROW_TYPES[postgres_type]
    else:
        expression, arrow_type = "{}::text", pa.string()
    return sql.SQL(expression).format(sql.Identifier(name)), pa.field(name, arrow_type)


def _geoparquet_metadata(layer: Layer) -> dict[str, str]:
    column = {
        "encoding": "WKB",
        "geometry_types": [layer.geometry_type],
        "crs": CRS(BC_ALBERS).to_json_dict(),
    }
    return {"geo": json.dumps({"version": "1.1.0", "primary_column": "geom", "columns": {"geom": column}})}


def write_parquet(snapshot: Snapshot, layer: Layer, path: Path) -> int:
    """Write a layer group by group, so that no row group mixes two. Returns the count of rows."""
    types = snapshot.column_types(layer.relation)
    columns = [_column(name, kind) for name, kind in types.items()]
    schema = pa.schema([field for _, field in columns], metadata=_geoparquet_metadata(layer))
    count = 0
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for wsg in snapshot.groups:
            statement = snapshot.query(
                "layer_rows",
                relation=layer.relation,
                columns=sql.SQL(", ").join(expression for expression, _ in columns),
                key=layer.key,
                wsg=sql.Literal(wsg),
            )
            for rows in snapshot.batches(statement, BATCH_ROWS):
                writer.write_batch(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
                count += len(rows)
    return count


@contextmanager
def gdal_writing(path: Path) -> Iterator[None]:
    before = {name: pyogrio.get_gdal_config_option(name) for name in _GDAL_SETTINGS}
    pyogrio.set_gdal_config_options(_GDAL_SETTINGS)
    try:
        yield
    except (DataLayerError, DataSourceError) as error:
        raise FishwayError(f"Cannot write {path.name}: {error}") from error
    finally:
        pyogrio.set_gdal_config_options(before)


def convert(parquet: Path, layer: Layer, path: Path) -> None:
    """Copy a layer into a FlatGeobuf file, or add it to a GeoPackage."""
    with pq.ParquetFile(parquet) as source, gdal_writing(path):
        row_groups = (source.read_row_group(n, use_threads=False) for n in range(source.num_row_groups))
        batches = (batch for rows in row_groups for batch in rows.to_batches())
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(source.schema_arrow, batches),
            path,
            layer=layer.name,
            geometry_name="geom",
            geometry_type=layer.geometry_type,
            crs=BC_ALBERS,
            # Older QGIS releases warn about the newest version of the format.
            dataset_options={"VERSION": "1.2"} if path.suffix == ".gpkg" else None,
        )
        # GDAL does not report every failure to finish a file, such as a disk that fills.
        written = pyogrio.read_info(path, layer=layer.name, force_feature_count=True)["features"]
        if written != source.metadata.num_rows:
            raise FishwayError(f"Cannot write {path.name}: some of its {layer.name} are missing.")
