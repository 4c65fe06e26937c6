"""Copy GeoParquet layers into the formats that GDAL writes."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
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
}

Copies = Sequence[tuple[Path, Path]]  # each GeoParquet file, and the file that it goes into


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


@contextmanager
def converting(copies: Copies, *, aside: bool) -> Iterator[None]:
    """Make the copies, in order, by the end of the block. With `aside`, another process makes them meanwhile."""
    if not aside:
        for parquet, path in copies:
            convert(parquet, path)
        yield
        return
    # Not a thread, since GDAL keeps Python's lock; nor multiprocessing, which runs a caller's script again.
    program = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _main; _main()"
    command = [sys.executable, "-c", program, *(str(path) for copy in copies for path in copy)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as helper:
        try:
            yield
            last_words = helper.communicate()[1].strip().rpartition("\n")[2]
        finally:
            helper.kill()
    if helper.returncode:
        raise FishwayError(last_words or f"Cannot write {copies[-1][1].name}: its process was stopped.")


def _main() -> None:
    paths = list(map(Path, sys.argv[1:]))
    try:
        for parquet, path in zip(paths[::2], paths[1::2], strict=True):
            convert(parquet, path)
    except FishwayError as error:
        sys.exit(str(error))
