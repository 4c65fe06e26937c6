"""A layer's rows into the temporary table `staged`, by binary COPY, a batch at a time."""

import logging
import struct
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fishway import db
from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.spreadsheet import R_BLANK
from fishway.frame import read_frame
from fishway.sources.kinds import GROUP, Kind
from fishway.sources.load.staging import copying, words_of
from fishway.sources.read.layer import Layer
from fishway.sources.read.layer_codes import LayerCodes
from fishway.sources.read.projection import check_label, in_frame
from fishway.sources.read.recognise import field_map

log = logging.getLogger(__name__)

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_BYTES = pa.large_binary()
_NOTHING = pa.scalar(b"", _BYTES)
_DAYS_1970_TO_2000 = 10_957
_TEXT_OID = 25
_CHUNK_BYTES = 1 << 18
_FIXED_WIDTH = {
    "int4": (pa.int32(), ">i4"),
    "int8": (pa.int64(), ">i8"),
    "float8": (pa.float64(), ">f8"),
    "bool": (pa.bool_(), "?"),
    "date": (pa.int32(), ">i4"),
}


def stage_layer(conn: db.Connection, kind: Kind, layer: Layer) -> None:
    """Add the layer's rows to `staged`, in the network's projection and with codes in place of words."""
    if layer.rows == 0 and not layer.file.rows:
        return
    fields = field_map(kind, layer)
    codes, frame = LayerCodes(layer), read_frame(conn)
    # Streams that state their lengths are held to those, which tells more.
    is_label_checked = "length_metre" in fields
    without_geometry = 0

    def batches() -> Iterator[dict[str, pa.Array]]:
        nonlocal is_label_checked, without_geometry
        for batch in layer.batches(list(dict.fromkeys(fields.values()))):
            if layer.file.groups is not None and GROUP in fields:
                groups = codes.coded(GROUP, batch[fields[GROUP]])
                batch = batch.filter(pc.is_in(groups, pa.array(layer.file.groups, pa.string())))
            columns = {column: codes.coded(column, batch[field]) for column, field in fields.items()}
            if "geom" in columns and batch.num_rows:
                columns["geom"] = in_frame(columns["geom"], layer, frame)
                without_geometry += columns["geom"].null_count
                if not is_label_checked:
                    check_label(columns["geom"], layer, frame)
                    is_label_checked = True
            yield columns

    _copy(conn, kind, list(fields), batches(), layer.label)
    codes.report_unknown_words()
    if without_geometry and kind.located_by == "nearest" and not layer.file.is_published:
        log.warning(
            "%s: rows without geometry have no effect, and there are %d.", layer.label, without_geometry
        )


def _copy(
    conn: db.Connection, kind: Kind, names: list[str], batches: Iterable[dict[str, pa.Array]], label: str
) -> None:
    with copying(conn, names, "binary", label) as copy:
        copy.write(_HEADER)
        for batch in batches:
            data = _rows(kind, batch, label)
            for start in range(0, len(data), _CHUNK_BYTES):
                copy.write(data[start : start + _CHUNK_BYTES])
        copy.write(_TRAILER)


def _rows(kind: Kind, batch: dict[str, pa.Array], label: str) -> memoryview:
    """A batch in COPY's binary format: for each row a count, then each value after its length."""
    pieces = [pa.scalar(struct.pack(">h", len(batch)), _BYTES)]
    for name, values in batch.items():
        if not len(values):
            return memoryview(b"")
        try:
            payload = _encoded(values, kind.columns[name])
        except pa.ArrowException as error:
            raise UsageError(f"{label}, column {name}: {error}") from None
        pieces += [_big_endian(pc.binary_length(payload).fill_null(-1).to_numpy(), ">i4"), payload]
    rows = pc.binary_join_element_wise(*pieces, _NOTHING, null_handling="replace")
    return memoryview(rows.buffers()[2])[: pc.sum(pc.binary_length(rows)).as_py()].cast("B")


def _encoded(values: pa.Array, postgres_type: str) -> pa.Array:
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    if values.null_count == len(values):
        return pa.nulls(len(values), _BYTES)
    if postgres_type == "geometry":
        return values.cast(_BYTES)
    if postgres_type == "text":
        return _text(values).cast(_BYTES)
    if postgres_type == "ltree":
        code = pc.replace_substring(pc.replace_substring(_text(values), "-000000", ""), "-", ".")
        return pc.binary_join_element_wise("\1", code, "").cast(_BYTES)
    if postgres_type == "text[]":
        return pa.array(map(_text_array, values.to_pylist()), _BYTES)
    if postgres_type == "date":
        # The catalogue writes dates as 2013-09-02Z, 2013/09/02 or 20130902000000.
        day = pc.replace_substring_regex(
            _value_text(values), r"^(\d{4})[-/]?(\d\d)[-/]?(\d\d).*", r"\1-\2-\3"
        )
        values = pc.subtract(day.cast(pa.date32()).cast(pa.int32()), _DAYS_1970_TO_2000)
    elif not pa.types.is_primitive(values.type):
        values = _value_text(values)
        values = values if postgres_type == "bool" else values.cast(pa.float64())
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    arrow_type, layout = _FIXED_WIDTH[postgres_type]
    values = values.cast(arrow_type)
    filled = values.fill_null(pa.scalar(0).cast(arrow_type)).to_numpy(zero_copy_only=False)
    return pc.if_else(values.is_valid(), _big_endian(filled, layout), None)


def _text(values: pa.Array) -> pa.Array:
    """Shapefiles and CSV cannot tell empty text from none."""
    text = values.cast(pa.string())
    return pc.if_else(pc.is_in(text, pa.array(["", R_BLANK])), None, text)


def _value_text(values: pa.Array) -> pa.Array:
    """Numbers, dates or answers that a layer holds as text."""
    text = pc.ascii_trim_whitespace(values.cast(pa.string()))
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(cells.BLANKS)), None, text)


def _big_endian(values: np.ndarray, layout: str) -> pa.Array:
    data = values.astype(layout)
    return pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(data.itemsize), len(data), [None, pa.py_buffer(data)]
    ).cast(_BYTES)


def _text_array(value: list[str] | str | None) -> bytes | None:
    """From a list, or from the text that formats without lists make of one."""
    if value in (None, ""):
        return None
    words = words_of(value) if isinstance(value, str) else value or []
    items = [word.encode() for word in words if word]
    head = struct.pack(">5i", 1, 0, _TEXT_OID, len(items), 1)
    return head + b"".join(struct.pack(">i", len(item)) + item for item in items)
