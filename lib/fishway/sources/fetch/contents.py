"""Reading a downloaded file through, to prove that it is whole and to count its rows."""

import csv
import gzip
import hashlib
import json
import warnings
import zipfile
import zlib
from pathlib import Path

# What a damaged file raises. Arrow's and JSON's errors are ValueErrors, and GDAL's are RuntimeErrors.
DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    RuntimeError,
    OSError,
    EOFError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)


def count_rows(path: Path, suffix: str) -> int:
    if suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_metadata(path).num_rows
    if suffix == ".geojson":
        return len(_features(path))
    if suffix.endswith(".zip"):
        return _zipped_layer_rows(path, suffix.removesuffix(".zip"))
    open_text = gzip.open if suffix.endswith(".gz") else open
    with open_text(path, "rt", encoding="utf-8", errors="replace", newline="") as file:
        return max(sum(map(any, csv.reader(file))) - 1, 0)


def _zipped_layer_rows(path: Path, suffix: str) -> int:
    import pyogrio

    with zipfile.ZipFile(path) as archive:
        layers = [name for name in archive.namelist() if name.endswith(suffix)]
        if not layers or archive.testzip():
            raise zipfile.BadZipFile(f"it holds no whole {suffix} file")
    # pyogrio warns that it would drop M, which is no matter to a count.
    with warnings.catch_warnings(action="ignore"):
        return pyogrio.read_info(f"/vsizip/{{{path}}}/{layers[0]}", force_feature_count=True)["features"]


def _features(path: Path) -> list[object]:
    return json.loads(path.read_bytes())["features"]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_version(path: Path, suffix: str) -> str:
    """A version for a file whose host gives none."""
    if suffix != ".geojson":
        return sha256(path)
    # Around its features, which come in no set order, an answer holds the time at which it was made.
    features = sorted(json.dumps(feature, sort_keys=True) for feature in _features(path))
    return hashlib.sha256("".join(features).encode()).hexdigest()
