"""Tables to and from PostgreSQL, in its binary format."""

import struct
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from psycopg import postgres, sql
from psycopg.types.string import BytesBinaryDumper

from fishway.db import Connection
from fishway.table import Column, Table, null_unless, objects

_INTEGERS = ("int2", "int4", "int8")
_FLOATS = ("float4", "float8")
_TYPE_NAMES = {postgres.types[name].oid: name for name in (*_INTEGERS, *_FLOATS, "bool")}
_TEXT = postgres.types["text"]


def read_table(conn: Connection, statement: str | sql.SQL | sql.Composed, params: Any = None) -> Table:
    """Geometry arrives as EWKB and `text[]` as tuples. Cast ltree, jsonb and dates to text."""
    cursor = conn.execute(statement, params, binary=True)
    rows, fields = cursor.fetchall(), cursor.description or []
    columns = zip(*rows, strict=True) if rows else [()] * len(fields)
    return Table(**{f.name: _decoded(values, f.type_code) for f, values in zip(fields, columns, strict=True)})


def _decoded(values: tuple[Any, ...], oid: int) -> Column:
    kind = _TYPE_NAMES.get(oid)
    if oid == _TEXT.array_oid:
        return objects(value if value is None else tuple(value) for value in values)
    if kind is None:
        return np.fromiter(values, dtype=object, count=len(values))
    if kind in _INTEGERS and None not in values:
        return np.fromiter(values, dtype=np.int64, count=len(values))
    return np.array(values, dtype=bool if kind == "bool" else float)


def column_types(conn: Connection, schema: str, name: str) -> dict[str, str]:
    return dict(
        conn.execute(
            "SELECT attname, typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid"
            " WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            [sql.Identifier(schema, name).as_string()],
        ).fetchall()
    )


def write_table(conn: Connection, schema: str, name: str, table: Table) -> None:
    """Append the rows, in the columns that the table in the database has too."""
    types = {
        column: kind for column, kind in column_types(conn, schema, name).items() if column in table.columns
    }
    if not len(table):
        return
    encoded = [_encoded(table[column], kind) for column, kind in types.items()]
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(schema, name), sql.SQL(", ").join(map(sql.Identifier, types))
    )
    cursor = conn.cursor()
    cursor.adapters.register_dumper(bytes, BytesBinaryDumper)  # the default for bytea is written in Python
    with cursor.copy(statement) as copy:
        copy.set_types([kind for kind, _ in encoded])
        for row in zip(*(values for _, values in encoded), strict=True):
            copy.write_row(row)


def _encoded(column: Column, kind: str) -> tuple[str, list[Any]]:
    """The type that psycopg should write the values as, and the values, with None for null."""
    if column.dtype.kind == "f":
        is_null = np.isnan(column)
        numbers = np.where(is_null, 0, column).astype(np.int64) if kind in _INTEGERS else column
        if is_null.any():
            numbers = null_unless(~is_null, numbers)
        return kind if kind in (*_INTEGERS, *_FLOATS) else "text", numbers.tolist()
    if kind in _BY_HAND:
        written_as, encode = _BY_HAND[kind]
        return written_as, [None if value is None else encode(value) for value in column.tolist()]
    return "bytea" if kind == "geometry" else kind, column.tolist()


def _integer_array(values: tuple[int, ...]) -> bytes:
    sized = [number for value in values for number in (4, value)]
    return struct.pack(f"!{5 + len(sized)}i", 1, 0, postgres.types["int4"].oid, len(values), 1, *sized)


@lru_cache(maxsize=1024)
def _text_array(values: tuple[str, ...]) -> bytes:
    """psycopg builds arrays in Python, row by row; here most rows share one of a few."""
    items = b"".join(struct.pack("!i", len(item)) + item for item in map(str.encode, values))
    return struct.pack("!5i", 1, 0, _TEXT.oid, len(values), 1) + items


# In binary, ltree and jsonb are a version byte and then their text.
_BY_HAND: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "ltree": ("text", "\x01".__add__),
    "jsonb": ("text", "\x01".__add__),
    "_text": ("bytea", _text_array),
    "_int4": ("bytea", _integer_array),
    "date": ("date", date.fromisoformat),
}
