"""Copy GeoParquet layers into the formats that GDAL writes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fishway.errors import FishwayError

_GDAL_SETTINGS = {
    # A GeoPackage records when it was written, and builds its index by the machine's memory and cores.
    "OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z",
    "OGR_GPKG_MAX_RAM_USAGE_RTREE": str(256 * 2**20),
    "OGR_GPKG_ALLOW_THREADED_RTREE": "NO",
    # The file is a draft until it is whole, so it needs no protection from a crash.
    "OGR_SQLITE_SYNCHRONOUS": "OFF",
    # A stream's row is about 2 kB, so pages of the usual 4 kB are slow to write and partly empty.
    "OGR_SQLITE_PRAGMA": "page_size=16384",
}


@contextmanager
def gdal_writing(path: Path) -> Iterator[None]:
    """Within it, GDAL writes the same bytes every time, and a failure to write `path` is told in words."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    before = {name: pyogrio.get_gdal_config_option(name) for name in _GDAL_SETTINGS}
    pyogrio.set_gdal_config_options(_GDAL_SETTINGS)
    try:
        yield
    except (DataLayerError, DataSourceError) as error:
        raise FishwayError(f"Cannot write {path.name}: {error}") from error
    finally:
        pyogrio.set_gdal_config_options(before)


def convert(parquet: Path, path: Path) -> None:
    """Copy a layer, named as its file is, into a FlatGeobuf file, or add it to a GeoPackage."""
    import pyogrio

    with pq.ParquetFile(parquet) as source, gdal_writing(path):
        geometry = json.loads(source.schema_arrow.metadata[b"geo"])["columns"]["geom"]
        row_groups = (source.read_row_group(n, use_threads=False) for n in range(source.num_row_groups))
        batches = (batch for rows in row_groups for batch in rows.to_batches())
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(source.schema_arrow, batches),
            path,
            layer=parquet.stem,
            geometry_name="geom",
            geometry_type=geometry["geometry_types"][0],
            crs="{authority}:{code}".format(**geometry["crs"]["id"]),
            # Older QGIS releases warn about the newest version of the format.
            dataset_options={"VERSION": "1.2"} if path.suffix == ".gpkg" else None,
        )
        # GDAL does not report every failure to finish a file, such as a disk that fills.
        written = pyogrio.read_info(path, layer=parquet.stem, force_feature_count=True)["features"]
        if written != source.metadata.num_rows:
            raise FishwayError(f"Cannot write {path.name}: some of its {parquet.stem} are missing.")
