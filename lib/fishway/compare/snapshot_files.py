"""bcfishpass's results as files: the published streams_vw, or its four tables as Parquet."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fishway.compare.sides import GROUP, POSITION, VIEW, VIEW_TABLES, check_columns, code_columns
from fishway.errors import UsageError

_ID = "segmented_stream_id"
_VIEW_SUFFIXES = (".fgb.zip", ".fgb", ".gpkg.zip", ".gpkg", ".parquet")


@dataclass(frozen=True)
class SnapshotFile:
    origin: Path
    columns: list[str]  # the code columns; the batches have the group and the position too
    declared_rows: int
    batches: Iterator[pa.RecordBatch]


def open_snapshot(path: Path) -> SnapshotFile:
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if path.is_file():
        return _open_view(path)
    files = sorted(file for file in path.iterdir() if not file.name.startswith("."))
    views = [
        file for file in files if VIEW in file.name.lower() and file.name.lower().endswith(_VIEW_SUFFIXES)
    ]
    if len(views) > 1:
        raise UsageError(f"{path} holds {' and '.join(view.name for view in views)}. Name the one to load.")
    return _open_view(views[0]) if views else _open_tables(path)


def _wanted(names: list[str]) -> list[str]:
    return [name for name in (GROUP, *POSITION) if name in names] + code_columns(names)


def _open_tables(folder: Path) -> SnapshotFile:
    files = [folder / f"bcfishpass.{table}.parquet" for table in VIEW_TABLES]
    if missing := [file.name for file in files if not file.exists()]:
        raise UsageError(f"{folder} has neither a {VIEW} file nor {', '.join(missing)}.")
    streams, *others = map(_read_table, files)
    for file, table in zip(files[1:], others, strict=True):
        if table.num_rows != streams.num_rows:
            raise UsageError(
                f"{file} has {table.num_rows:,} rows, but {files[0].name} has {streams.num_rows:,}."
            )
        if not table[_ID].equals(streams[_ID]):
            raise UsageError(f"{file} and {files[0].name} do not list the same segments.")
        for name in code_columns(table.column_names):
            streams = streams.append_column(name, table[name])
    check_columns(streams.column_names, str(folder))
    return SnapshotFile(folder, code_columns(streams.column_names), len(streams), iter(streams.to_batches()))


def _read_table(file: Path) -> pa.Table:
    with _reading(file), pq.ParquetFile(file) as parquet:
        if _ID not in parquet.schema_arrow.names:
            raise UsageError(f"{file} has no column {_ID}.")
        table = parquet.read([_ID, *_wanted(parquet.schema_arrow.names)])
        return table.set_column(0, _ID, pc.cast(table[_ID], pa.string())).sort_by(_ID)


def _open_view(file: Path) -> SnapshotFile:
    if file.suffix.lower() != ".parquet":
        return _open_layer(file)
    with _reading(file):
        parquet = pq.ParquetFile(file)
    names = parquet.schema_arrow.names
    check_columns(names, str(file))

    def batches() -> Iterator[pa.RecordBatch]:
        with _reading(file):
            yield from parquet.iter_batches(columns=_wanted(names))

    return SnapshotFile(file, code_columns(names), parquet.metadata.num_rows, batches())


def _open_layer(file: Path) -> SnapshotFile:
    import pyogrio

    source = _zip_member(file) if file.suffix.lower() == ".zip" else str(file)
    # The published lines have M, which pyogrio warns of dropping. No geometry is read here.
    with _reading(file), warnings.catch_warnings(action="ignore", category=UserWarning):
        layers = [name for name, _ in pyogrio.list_layers(source)]
        layer = next((name for name in layers if "streams" in name.lower()), 0)
        info = pyogrio.read_info(source, layer=layer)
    names = list(info["fields"])
    check_columns(names, str(file))
    if info["features"] < 0:
        raise UsageError(
            f"{file} does not say how many rows it has, so a copy that was cut short would pass."
        )

    def batches() -> Iterator[pa.RecordBatch]:
        options = {"columns": _wanted(names), "read_geometry": False, "use_pyarrow": True}
        with _reading(file), ExitStack() as stack:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                _, reader = stack.enter_context(pyogrio.open_arrow(source, layer=layer, **options))
            yield from reader

    return SnapshotFile(file, code_columns(names), info["features"], batches())


def _zip_member(file: Path) -> str:
    """GDAL's name for the data in a zip, once its checksum has passed: GDAL reads on through damage."""
    with _reading(file), zipfile.ZipFile(file) as archive:
        if failed := archive.testzip():
            raise zipfile.BadZipFile(f"{failed} fails its checksum")
        names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
    members = [name for name in names if name.lower().endswith((".fgb", ".gpkg"))]
    if len(members) != 1:
        raise UsageError(f"{file} should hold one .fgb or .gpkg file, not {len(members)}.")
    return f"/vsizip/{{{file.resolve()}}}/{members[0]}"


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    # GDAL's errors are RuntimeErrors.
    except (pa.ArrowException, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise UsageError(f"{file} is damaged, cut short or of another format ({error}).") from None
