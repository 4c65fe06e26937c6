"""Rows of a binary COPY as Arrow columns. Making a Python value of every cell takes several times as long."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from psycopg import Copy

from fishway.table import Index

_HEADER_BYTES, _FIELD_COUNT_BYTES, _LENGTH_BYTES = 19, 2, 4
_DAYS_FROM_1970_TO_2000 = 10_957
# How PostgreSQL sends each type of a fixed width. The query must cast its columns to these.
_SENT_AS = {pa.bool_(): "?", pa.int32(): ">i4", pa.int64(): ">i8", pa.float64(): ">f8", pa.date32(): ">i4"}


def record_batches(copy: Copy, schema: pa.Schema, size: int) -> Iterator[pa.RecordBatch]:
    """The rows of a `COPY ... TO STDOUT (FORMAT binary)` whose columns are `schema`'s, `size` at a time."""
    # The server sends each row as one message. The first begins with the header, and the last is a trailer.
    messages, skipped = iter(copy), _HEADER_BYTES
    while rows := list(islice(messages, size)):
        rows[0], skipped = rows[0][skipped:], 0
        if len(rows[-1]) == _FIELD_COUNT_BYTES:
            rows.pop()
        if rows:
            starts = np.cumsum([0, *map(len, rows[:-1])])
            # Padded, so that a last field that is null can be read like any other.
            yield _decoded(b"".join([*rows, bytes(8)]), starts + _FIELD_COUNT_BYTES, schema)


def _decoded(data: bytes, places: Index, schema: pa.Schema) -> pa.RecordBatch:
    """Every row is stepped through at once, a field at a time."""
    columns = []
    for field in schema:
        lengths = _numbers(data, places, ">i4")
        is_null, starts = lengths < 0, places + _LENGTH_BYTES
        places = starts + np.maximum(lengths, 0)
        if field.type in _SENT_AS:
            values = _numbers(data, starts, _SENT_AS[field.type])
            if field.type == pa.date32():
                values += _DAYS_FROM_1970_TO_2000
            columns.append(pa.array(values, field.type, mask=is_null))
        else:
            columns.append(_slices(data, starts, places, is_null).cast(pa.binary()).view(field.type))
    return pa.record_batch(columns, schema=schema)


def _numbers(data: bytes, starts: Index, sent_as: str) -> np.ndarray:
    kind = np.dtype(sent_as)
    at_every_byte: np.ndarray = np.ndarray(len(data) - kind.itemsize + 1, kind, data, strides=(1,))
    return at_every_byte[starts].astype(kind.newbyteorder("="))


def _slices(data: bytes, starts: Index, ends: Index, is_null: np.ndarray) -> pa.Array:
    """The data is read as values with the gaps between them, and every second item is taken."""
    edges = np.column_stack([starts, ends]).ravel()
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(data)]
    with_gaps = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    return with_gaps.take(pa.array(np.arange(0, len(edges), 2), mask=is_null))
