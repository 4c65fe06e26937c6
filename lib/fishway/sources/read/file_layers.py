"""Opening the layers of a file: Parquet, what GDAL reads, or a large CSV."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from fishway import text_files
from fishway.errors import UsageError
from fishway.files import limits
from fishway.files.spreadsheet import SEPARATORS
from fishway.frame import ATLAS
from fishway.sources.read.layer import Layer, reading
from fishway.sources.read.unpacking import GDAL_SUFFIXES, PARQUET_SUFFIXES, SourceFile

_BATCH_ROWS = 20_000
_BLOCK_BYTES = 1 << 20


def open_layers(file: SourceFile) -> list[Layer]:
    """The file's layers, unread. Plain Parquet states no projection, and is taken to be in the Atlas's."""
    with reading(file.path.name):
        if file.suffix in PARQUET_SUFFIXES:
            layers = [_parquet(file)]
        elif file.suffix in GDAL_SUFFIXES:
            layers = _gdal(file)
        else:
            layers = [_large_csv(file)]
    for layer in layers:
        limits.ROWS.check(layer.rows or 0, layer.label)
    return layers


def _parquet(file: SourceFile) -> Layer:
    metadata = pyarrow.parquet.read_metadata(file.path)
    fields = metadata.schema.to_arrow_schema().names
    # GDAL writes its row numbers first, under the name of the feature id, even if a field has that name.
    feature_id = json.loads((metadata.metadata or {}).get(b"gdal:schema", "{}")).get("fid")
    if fields.count(feature_id) > 1:
        fields.remove(feature_id)
    _refuse_repeats(fields, file)
    geometry, crs = "geom" if "geom" in fields else None, ATLAS.crs
    if geo := json.loads((metadata.metadata or {}).get(b"geo", "{}")):
        geometry = geo["primary_column"]
        column = geo["columns"][geometry]
        crs = column.get("crs", "OGC:CRS84")
        if column["encoding"] != "WKB":
            raise UsageError(f"{file.path.name} holds GeoArrow geometry. Save it with WKB geometry.")

    def read(wanted: list[str]) -> Iterator[pa.RecordBatch]:
        # Buffered, so that memory does not grow with the size of a row group.
        with pyarrow.parquet.ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as source:
            for batch in source.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
                last_of_each_name = {name: index for index, name in enumerate(batch.schema.names)}
                yield batch.select(list(last_of_each_name.values()))

    return Layer(file, file.path.stem, fields, geometry, crs, metadata.num_rows, read)


def _gdal(file: SourceFile) -> list[Layer]:
    import pyogrio

    return [_gdal_layer(file, name) for name, _ in pyogrio.list_layers(_gdal_path(file.path))]


def _gdal_path(path: Path) -> str:
    if path.suffix.lower().endswith("json"):
        return f"GeoJSON:{path.resolve()}"  # GDAL has other drivers for JSON, and would pick by content
    if "!" in str(path.resolve()):
        raise UsageError(f'Rename {path.resolve()}: a "!" in its path is taken to name a file inside a zip.')
    return str(path.resolve())


def _gdal_layer(file: SourceFile, name: str) -> Layer:
    import pyogrio

    path = _gdal_path(file.path)
    info = pyogrio.read_info(path, layer=name)
    geometry = (info["geometry_name"] or "wkb_geometry") if info["geometry_type"] else None
    attributes = list(info["fields"])
    # GDAL hides an id column that was written as the feature id.
    feature_id = info["fid_column"] if info["fid_column"] not in attributes else None

    def read(wanted: list[str]) -> Iterator[pa.RecordBatch]:
        with pyogrio.open_arrow(
            path,
            layer=name,
            columns=[field for field in wanted if field in attributes],
            read_geometry=geometry in wanted,
            return_fids=feature_id in wanted,
            batch_size=_BATCH_ROWS,
            use_pyarrow=True,
        ) as (_, reader):
            yield from reader

    fields = [field for field in (*attributes, feature_id, geometry) if field]
    rows = info["features"] if info["features"] >= 0 else None
    return Layer(file, name, fields, geometry, info["crs"], rows, read)


def _large_csv(file: SourceFile) -> Layer:
    """A table that a program wrote: too large for a spreadsheet, or compressed."""
    encoding = text_files.encoding_of(_telling_bytes(file.path), file.path.name)
    with io.TextIOWrapper(pa.input_stream(file.path), encoding, newline=None) as text:
        header = text.readline(_BLOCK_BYTES)
    # Arrow reads UTF-8 itself, and more quickly, only under this spelling.
    decoding = pyarrow.csv.ReadOptions(encoding="utf8" if encoding == "utf_8" else encoding)
    separator = max(SEPARATORS, key=header.count)
    limits.SHEET_COLUMNS.check(header.count(separator) + 1, file.path.name)
    parsing = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True)
    with pyarrow.csv.open_csv(file.path, decoding, parsing) as reader:
        fields = [name for name in reader.schema.names if name]
    _refuse_repeats(fields, file)

    def read(wanted: list[str]) -> Iterator[pa.RecordBatch]:
        options = pyarrow.csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
        )
        with pyarrow.csv.open_csv(file.path, decoding, parsing, options) as reader:
            yield from reader

    return Layer(
        file, file.path.name.removesuffix(".gz").removesuffix(".csv"), fields, None, None, None, read
    )


def _telling_bytes(path: Path) -> bytes:
    """The first lines that are not plain ASCII, since only those tell one encoding from another."""
    telling, size = b"", 0
    with io.BufferedReader(pa.input_stream(path)) as source:
        while block := source.read(_BLOCK_BYTES):
            if not telling and not block.isascii():
                is_utf16 = b"\0" in block  # its lines end in two bytes
                telling = block if is_utf16 else block + source.readline(_BLOCK_BYTES)
            size += len(block)
            limits.check_unzipped(size, path)
    return telling or b"ASCII"


def _refuse_repeats(names: list[str], file: SourceFile) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"{file.path.name} has more than one column named {', '.join(repeated)}. Keep one.")
