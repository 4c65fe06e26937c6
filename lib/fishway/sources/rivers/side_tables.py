"""The tables in which a publisher keeps further columns of its lines."""

from pathlib import Path

import pyarrow as pa
import pyogrio

from fishway.sources.read.file_layers import Layer
from fishway.sources.read.layer import reading
from fishway.sources.rivers.conventions import PLAIN, PUBLISHED, Convention
from fishway.sources.rivers.line_columns import (
    LineColumns,
    as_text,
    one_table,
    plain_name,
    storable,
    with_text_decoded,
)
from fishway.table import lookup, objects


def convention_by_tables(layers: list[Layer], rivers: list[Layer]) -> Convention:
    """Whose lines these are, if they have only their ids and the telling columns are in a table beside them."""
    fields = [plain_name(field) for field in rivers[0].fields]
    for convention in PUBLISHED:
        if any(plain_name(name) in fields for name in convention.id_columns):
            more = [name for table in side_tables(convention, layers, rivers) for name in table.column_names]
            if convention.fits(fields + more):
                return convention
    return PLAIN


def side_tables(convention: Convention, layers: list[Layer], rivers: list[Layer]) -> list[pa.Table]:
    """The convention's tables: some of `layers`, or dBase or CSV files in the download that `rivers` are from."""
    tables, nearby = [], _files_nearby(rivers)
    for name in convention.side_tables:
        own = [layer for layer in layers if plain_name(layer.name) == name]
        found = [pa.Table.from_batches([batch]) for layer in own for batch in layer.batches(layer.fields)]
        for file in nearby:
            if not own and plain_name(file.stem) == name:
                with reading(file.name):
                    found.append(pyogrio.read_arrow(file)[1])
        if found:
            tables.append(with_text_decoded(storable(one_table(found)), name))
    return tables


def _files_nearby(rivers: list[Layer]) -> list[Path]:
    folders = {layer.file.path.resolve().parent for layer in rivers}
    files = [file for folder in folders for file in folder.glob("*")]
    # NHDPlus unzips to NHDSnapshot/Hydrography/NHDFlowline.shp, with its tables in folders beside NHDSnapshot.
    downloads = {folder.parents[1] for folder in folders if folder.parent.name == "NHDSnapshot"}
    files += [file for folder in downloads for file in folder.glob("*/*")]
    return sorted(file for file in files if file.suffix.lower() in (".dbf", ".csv"))


def with_side_table(columns: LineColumns, table: pa.Table, convention: Convention) -> LineColumns:
    """The lines' columns and the table's others, joined by the publisher's id."""
    side = LineColumns(table, len(table), columns.label)
    key = next((name for name in convention.id_columns if columns.find(name) and side.find(name)), None)
    if not key:
        return columns
    # A CSV has an id as text, perhaps as 55000900000001.0.
    numbers = map(as_text, side.numbers(key).tolist())
    ids = objects(number or text for number, text in zip(numbers, side.texts(key).tolist(), strict=True))
    rows = lookup(columns.texts(key), ids)
    joined = columns.table
    for name in table.column_names:
        if not columns.find(name):
            joined = joined.append_column(name, table[name].take(pa.array(rows, mask=rows < 0)))
    return LineColumns(joined, columns.count, columns.label)
