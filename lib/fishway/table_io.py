"""Tables to and from PostgreSQL, in its binary format."""

import struct
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
from psycopg import postgres, pq, sql

from fishway.db import Connection
from fishway.errors import UsageError
from fishway.table import Column, Table, is_null, null_unless, objects

_INTEGERS = ("int2", "int4", "int8")
_NUMBER_FORMATS = {"int2": ">i2", "int4": ">i4", "int8": ">i8", "float4": ">f4", "float8": ">f8", "bool": "?"}
_TYPE_NAMES = {postgres.types[name].oid: name for name in _NUMBER_FORMATS}
_TEXT = postgres.types["text"]
_COPY_HEADER, _COPY_TRAILER, _NULL = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff" * 2, b"\xff" * 4
_FIRST_DAY = date(2000, 1, 1)
_ROWS_AT_ONCE = 4096  # the server stores one block while the next is encoded
_SAMPLE = 64
_FEW_PATTERNS = 100  # of nulls in a block. Rows with the same ones are quicker to cut together
_size = struct.Struct("!i").pack

Encoder = Callable[[Any], Any]


def read_table(conn: Connection, statement: str | sql.SQL | sql.Composed, params: Any = None) -> Table:
    """The rows that `statement` gives with `params`.

    Geometry arrives as EWKB and `text[]` as tuples. Cast ltree, jsonb and dates to text.
    """
    cursor = conn.execute(statement, params, binary=True)
    rows, fields = cursor.fetchall(), cursor.description or []
    columns = zip(*rows, strict=True) if rows else [()] * len(fields)
    return Table(**{f.name: _decoded(values, f.type_code) for f, values in zip(fields, columns, strict=True)})


def _decoded(values: tuple[Any, ...], oid: int) -> Column:
    kind = _TYPE_NAMES.get(oid)
    if oid == _TEXT.array_oid:
        return objects(value if value is None else tuple(value) for value in values)
    if oid == _TEXT.oid and len(set(sample := values[:_SAMPLE])) < len(sample):
        # Equal texts share one object, which makes every later copy and lookup of them quicker.
        return np.fromiter(map({}.setdefault, values, values), dtype=object, count=len(values))
    if kind is None:
        return np.fromiter(values, dtype=object, count=len(values))
    if kind in _INTEGERS:
        with suppress(TypeError):  # there is a null among them
            return np.fromiter(values, dtype=np.int64, count=len(values))
    return np.fromiter(values, dtype=bool if kind == "bool" else float, count=len(values))


def column_types(conn: Connection, schema: str, name: str) -> dict[str, str]:
    """The name of the type of each column of `schema.name`; nothing if there is no such table."""
    return dict(
        conn.execute(
            "SELECT attname, typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid"
            " WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            [sql.Identifier(schema, name).as_string()],
        ).fetchall()
    )


def write_table(conn: Connection, schema: str, name: str, table: Table) -> None:
    """Append the rows of `table` to `schema.name`, in the columns that both have.

    Raises UsageError for a number that its column cannot hold.
    """
    if not len(table):
        return
    types = {
        column: kind for column, kind in column_types(conn, schema, name).items() if column in table.columns
    }
    # Numbers go first, where those of a row can be encoded as one.
    numbers = {column: kind for column, kind in types.items() if kind in _NUMBER_FORMATS}
    encoders = {column: _encoder(conn, kind) for column, kind in types.items() if column not in numbers}
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(schema, name), sql.SQL(", ").join(map(sql.Identifier, [*numbers, *encoders]))
    )
    with conn.cursor().copy(statement) as copy:
        copy.write(_COPY_HEADER)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            block = Table(**{column: table[column][start : start + _ROWS_AT_ONCE] for column in types})
            pieces = [_number_fields(block, numbers, len(types))]
            for column, (encode, version) in encoders.items():
                pieces += _other_fields(block[column], encode, version)
            copy.write(_row_by_row(pieces))
        copy.write(_COPY_TRAILER)


def _row_by_row(pieces: list[list[bytes]]) -> bytes:
    flat = [b""] * sum(map(len, pieces))
    for place, piece in enumerate(pieces):
        flat[place :: len(pieces)] = piece
    return b"".join(flat)


def _number_fields(table: Table, kinds: dict[str, str], field_count: int) -> list[bytes]:
    """For each row, its count of fields and then its numbers, each after its size. A null is its size alone."""
    layout, field_of_byte = [("count", ">i2")], [-1, -1]
    for field, kind in enumerate(kinds.values()):
        layout += [(f"size {field}", ">i4"), (f"value {field}", _NUMBER_FORMATS[kind])]
        field_of_byte += [-1] * 4 + [field] * np.dtype(_NUMBER_FORMATS[kind]).itemsize
    records = np.empty(len(table), layout)
    records["count"] = field_count
    nulls = np.zeros((len(table), len(kinds) + 1), dtype=bool)  # the last is for the bytes that always stay
    for field, (column, kind) in enumerate(kinds.items()):
        values, size = table[column], np.dtype(_NUMBER_FORMATS[kind]).itemsize
        if values.dtype.kind in "fO" and (is_missing := is_null(values)).any():
            nulls[:, field], values = is_missing, np.where(is_missing, 0, values)
            records[f"size {field}"] = np.where(is_missing, -1, size)
        else:
            records[f"size {field}"] = size
        if kind in _INTEGERS:
            _check_range(column, values, kind)
        records[f"value {field}"] = values

    matrix, fields = records.view(np.uint8).reshape(len(table), -1), np.empty(len(table), dtype=object)
    patterns, pattern = np.unique(_as_rows(np.packbits(nulls, axis=1)), return_inverse=True)
    if len(patterns) > _FEW_PATTERNS:
        is_kept = ~nulls[:, field_of_byte]
        data, ends = matrix[is_kept].tobytes(), np.cumsum(is_kept.sum(axis=1)).tolist()
        return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    for each in range(len(patterns)):
        rows = np.flatnonzero(pattern == each)
        fields[rows] = _as_rows(matrix[rows].compress(~nulls[rows[0]][field_of_byte], axis=1)).astype(object)
    return fields.tolist()


def _as_rows(matrix: Column) -> Column:
    """Each row of bytes as one value."""
    return np.ascontiguousarray(matrix).view(f"V{matrix.shape[1]}").ravel()


def _check_range(column: str, values: Column, kind: str) -> None:
    limit = 2 ** (8 * np.dtype(_NUMBER_FORMATS[kind]).itemsize - 1)
    for extreme in (values.min(), values.max()):
        if not -limit <= extreme < limit:
            raise UsageError(f"{column} {extreme:.0f} cannot be stored: the most is {limit - 1}. Correct it.")


def _other_fields(column: Column, encode: Encoder, version: bytes) -> list[list[bytes]]:
    """The one or two pieces of bytes that make each row's field: its size, any `version`, and its value."""
    values = column.tolist() if column.dtype.kind != "f" else null_unless(~is_null(column), column).tolist()
    sample = values[:_SAMPLE]
    if len(set(sample)) * 4 > len(sample) and None not in values:  # too varied to be worth sharing
        data = list(map(encode, values))
        sizes = list(map(len, data))
        heads = {size: _size(size + len(version)) + version for size in set(sizes)}
        return [list(map(heads.__getitem__, sizes)), data]
    fields = {None: _NULL}
    for value in set(values) - {None}:
        encoded = version + encode(value)
        fields[value] = _size(len(encoded)) + encoded
    return [list(map(fields.__getitem__, values))]


def _encoder(conn: Connection, kind: str) -> tuple[Encoder, bytes]:
    """What gives the bytes of a value of this type, and the version of its format if that comes first."""
    dump_text = str.encode if conn.info.encoding == "utf-8" else _dumper(conn, "text")
    by_hand: dict[str, Encoder] = {
        **dict.fromkeys(("geometry", "bytea"), bytes),
        **dict.fromkeys(("text", "ltree", "jsonb"), dump_text),
        "_text": lambda texts: _array("text", [dump_text(text) for text in texts]),
        "_int4": lambda numbers: _array("int4", [struct.pack("!i", number) for number in numbers]),
        "date": lambda text: struct.pack("!i", (date.fromisoformat(text) - _FIRST_DAY).days),
    }
    return by_hand.get(kind) or _dumper(conn, kind), b"\x01" if kind in ("ltree", "jsonb") else b""


def _dumper(conn: Connection, kind: str) -> Encoder:
    return conn.adapters.get_dumper_by_oid(postgres.types[kind].oid, pq.Format.BINARY)(object, conn).dump


def _array(kind: str, items: list[bytes]) -> bytes:
    header = struct.pack("!5i", 1, 0, postgres.types[kind].oid, len(items), 1)
    return header + b"".join([_size(len(item)) + item for item in items])
