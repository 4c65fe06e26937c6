"""Write source tables a batch of rows at a time, as a folder that `make load` takes."""

import csv
import json
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj

from fishway.source_tables import SOURCE_TABLES, SourceTable

Rows = dict[str, Any]  # by column: a value for each row, or one for all. The first has one for each.

_ARROW_TYPES = {
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float8": pa.float64(),
    "bool": pa.bool_(),
    "date": pa.date32(),
    "text": pa.string(),
    "ltree": pa.string(),
    "text[]": pa.list_(pa.string()),
    "geometry": pa.binary(),
}
_OTHER_COLUMNS = {"gradient": "float8"}  # of those that the model does not read; the rest are text
_ROW_GROUP = 20_000
_LINESTRING_ZM, _POINT_ZM = 3002, 3001


def measured_wkb(xyzm: np.ndarray, offsets: np.ndarray | None = None) -> pa.Array:
    """ISO WKB with Z and M, which shapely cannot build: lines cut at `offsets`, or else points."""
    counts = np.ones(len(xyzm), int) if offsets is None else np.diff(offsets)
    header = np.zeros(len(counts), "u1, <u4" if offsets is None else "u1, <u4, <u4")
    header["f0"], header["f1"] = 1, _POINT_ZM if offsets is None else _LINESTRING_ZM
    if offsets is not None:
        header["f2"] = counts
    sizes = np.column_stack([np.full(len(counts), header.itemsize), 32 * counts])
    is_header = np.repeat(np.tile([True, False], len(counts)), sizes.ravel())
    data = np.empty(len(is_header), np.uint8)
    data[is_header] = header.view(np.uint8)
    data[~is_header] = xyzm.astype("<f8").ravel().view(np.uint8)
    starts = np.append(0, np.cumsum(sizes.sum(1)))
    return pa.Array.from_buffers(pa.large_binary(), len(counts), [None, *map(pa.py_buffer, (starts, data))])


class Folder(ExitStack):
    """Tables that people edit are CSV files; the rest are GeoParquet."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._parquet: dict[str, pq.ParquetWriter] = {}
        self._csv: dict[str, csv.DictWriter] = {}

    def add(self, name: str, rows: Rows) -> None:
        source = SOURCE_TABLES[name]
        table = _arrow_table(source, rows)
        if source.schema == "bcfishpass" and "geom" not in source.columns:
            self._add_csv(name, table)
            return
        if name not in self._parquet:
            schema = table.schema.with_metadata(_geo_metadata() if "geom" in source.columns else {})
            writer = pq.ParquetWriter(self._path / f"{source.qualified}.parquet", schema, compression="zstd")
            self._parquet[name] = self.enter_context(writer)
        if len(table):
            self._parquet[name].write_table(table, _ROW_GROUP)

    def _add_csv(self, name: str, table: pa.Table) -> None:
        if name not in self._csv:
            folder = self._path if name.startswith("parameters_") else self._path / "overrides"
            folder.mkdir(exist_ok=True)
            file = self.enter_context((folder / f"{name}.csv").open("w", encoding="utf-8", newline=""))
            self._csv[name] = csv.DictWriter(file, table.column_names, lineterminator="\n")
            self._csv[name].writeheader()
        for row in table.to_pylist():
            self._csv[name].writerow({k: "ft"[v] if isinstance(v, bool) else v for k, v in row.items()})


def _arrow_table(source: SourceTable, rows: Rows) -> pa.Table:
    count = len(next(iter(rows.values())))
    others = {name: _OTHER_COLUMNS.get(name, "text") for name in sorted(rows.keys() - source.columns.keys())}
    columns = {}
    for name, kind in (source.columns | others).items():
        values, arrow_type = rows.get(name), _ARROW_TYPES[kind]
        if isinstance(values, pa.Array):
            columns[name] = values.cast(arrow_type)
        elif isinstance(values, np.ndarray | list):
            columns[name] = pa.array(values, arrow_type)
        else:
            columns[name] = pa.repeat(pa.scalar(values, arrow_type), count)
    return pa.table(columns)


@cache
def _geo_metadata() -> dict[str, str]:
    column = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(3005).to_json_dict()}
    return {"geo": json.dumps({"version": "1.1.0", "primary_column": "geom", "columns": {"geom": column}})}
