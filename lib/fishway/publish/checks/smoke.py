"""Whether each published file opens where it is, as its users' software opens it, and has features."""

import csv
import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import islice

from fishway import cli, keys
from fishway.errors import FishwayError
from fishway.files.ranged_file import RangedFile
from fishway.publish import documents
from fishway.publish.bucket.public import TIMEOUT_SECONDS, Site
from fishway.publish.checks.verdicts import Result, Skipped, attempt
from fishway.publish.documents import Artifact

_GDAL_OPTIONS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_HTTP_NETRC": "NO",
    "GDAL_HTTP_TIMEOUT": TIMEOUT_SECONDS,
    "CPL_VSIL_CURL_NON_CACHED": "/vsicurl/",
}


def check_files_open(site: Site) -> Iterator[Result]:
    release = site.pointer.release
    for name, artifact in documents.read_manifest(site, release).artifacts.items():
        yield attempt(name, _opens, site, keys.in_release(release, name), artifact)


def _opens(site: Site, key: str, artifact: Artifact) -> str:
    stem, _, extension = key.rpartition("/")[2].rpartition(".")
    if extension not in _COUNTERS:
        raise Skipped(f"there is no reader for .{extension}")
    counter, unit = _COUNTERS[extension]
    try:
        count = counter(site, key, artifact.size_bytes)
    except Exception as error:  # each library has its own errors for a damaged file
        raise FishwayError(f"it does not open: {cli.describe(error)}") from None
    if extension == "json":
        return "valid JSON"
    if artifact.rows not in (None, count):
        raise FishwayError(f"it has {count:,} {unit}, and the manifest says {artifact.rows:,}")
    if not count and stem == "streams":
        raise FishwayError("it has no features")
    if not count:  # a group may well have no crossings
        raise Skipped(f"it opens, but has no {unit} to read, as the manifest says")
    return f"{count:,} {unit}"


def _parquet(site: Site, key: str, size: int) -> int:
    from pyarrow import parquet

    file = parquet.ParquetFile(RangedFile(partial(site.read_range, key), size))
    geometry = json.loads(file.metadata.metadata[b"geo"])["primary_column"]
    if file.metadata.num_rows:
        file.read_row_group(0, columns=[geometry], use_threads=False)
    return file.metadata.num_rows


def _gdal(site: Site, key: str, size: int) -> int:
    import pyogrio

    pyogrio.set_gdal_config_options(_GDAL_OPTIONS)
    path, total = f"/vsicurl/{site.url(key)}", 0
    for layer, geometry_type in pyogrio.list_layers(path):
        if geometry_type:  # a GeoPackage also has a table of styles
            total += pyogrio.read_info(path, layer, force_feature_count=True)["features"]
            pyogrio.raw.read(path, layer, max_features=1)
    return total


def _pmtiles(site: Site, key: str, size: int) -> int:
    from pmtiles.reader import Reader, all_tiles

    get_bytes = partial(site.read_range, key)
    if not any(tile for _, tile in islice(all_tiles(get_bytes), 1)):
        return 0
    return Reader(get_bytes).header()["addressed_tiles_count"]


def _csv(site: Site, key: str, size: int) -> int:
    return len(list(csv.DictReader(io.StringIO(site.read(key).decode()))))


def _json(site: Site, key: str, size: int) -> int:
    return len(json.loads(site.read(key)))


_COUNTERS = {
    "parquet": (_parquet, "features"),
    "fgb": (_gdal, "features"),
    "gpkg": (_gdal, "features"),
    "pmtiles": (_pmtiles, "tiles"),
    "csv": (_csv, "rows"),
    "json": (_json, "entries"),
}
