"""The Mapbox Vector Tile encoding, for the features of many tiles at once.

It is protocol buffers, where repeated fields can simply be joined. So a tile's layer is put together from
parts that were encoded apart, and no more than one group's features are ever in memory.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fishway.table import Index, starts_run

EXTENT = 4096  # units along a tile's side

# The byte that begins each field of the specification's messages.
_TILE_LAYER = b"\x1a"
_LAYER_NAME, _LAYER_FEATURE, _LAYER_KEY, _LAYER_VALUE = b"\x0a", b"\x12", b"\x1a", b"\x22"
_LAYER_VERSION_2 = b"\x78\x02"
_FEATURE_TAGS, _FEATURE_TYPE, _FEATURE_GEOMETRY = b"\x12", b"\x18", b"\x22"
_VALUE_TEXT, _VALUE_INTEGER = b"\x0a", b"\x20"
_MOVE_TO_ONE, _LINE_TO, _CLOSE_PATH = 9, 2, 15


def layer(name: str, keys: Sequence[str], parts: Iterable[bytes]) -> bytes:
    """A layer of one tile, from its encoded values and features. A tile is its layers, joined."""
    names = [_field(_LAYER_NAME, name.encode()), *(_field(_LAYER_KEY, key.encode()) for key in keys)]
    return _field(_TILE_LAYER, b"".join([_LAYER_VERSION_2, *names, *parts]))


def values(column: pa.Array) -> pa.Array:
    """Each text, or whole number that is not negative, as an entry in a layer's table of values."""
    if pa.types.is_integer(column.type):
        return _fields(_LAYER_VALUE, _joined(_VALUE_INTEGER, _varints(column.to_numpy().astype(np.int64))))
    return _fields(_LAYER_VALUE, _fields(_VALUE_TEXT, column.cast(pa.binary())))


def tags(value_numbers: Index) -> pa.Array:
    """For each row, which has the number of each key's value or else -1, a feature's tags."""
    has_value = value_numbers >= 0
    pairs = np.column_stack([np.nonzero(has_value)[1], value_numbers[has_value]])
    return _varints(pairs.ravel(), 2 * has_value.sum(axis=1))


def geometries(xy: Index, path: Index, feature: Index, dimensions: int) -> pa.Array:
    """Each feature's drawing commands. Rows are vertices, in order; a ring's last is not its first again."""
    starts_path, starts_feature = starts_run(path), starts_run(feature)
    steps = np.diff(xy, axis=0, prepend=0)
    steps[starts_feature] = xy[starts_feature]
    first = np.flatnonzero(starts_path)
    sizes = np.diff(first, append=len(xy))
    # For each vertex: any command before it, its two steps, and any command after it.
    cells = np.full((len(xy), 4), -1, dtype=np.int32)
    cells[:, 1:3] = (steps << 1) ^ (steps >> 63)
    cells[first, 0] = _MOVE_TO_ONE
    if dimensions > 0:
        cells[first + 1, 0] = (sizes - 1) << 3 | _LINE_TO
    if dimensions > 1:
        cells[first + sizes - 1, 3] = _CLOSE_PATH
    counts = np.bincount(np.cumsum(starts_feature)[first] - 1, 2 * sizes + 1 + dimensions)
    return _varints(cells[cells >= 0], counts.astype(np.int64))


def features(tags: pa.Array, geometries: pa.Array, dimensions: int) -> pa.Array:
    """Each feature of a layer. `dimensions` is 0 for points, 1 for lines and 2 for polygons."""
    kind = _FEATURE_TYPE + bytes([dimensions + 1])
    body = _joined(_fields(_FEATURE_TAGS, tags), kind, _fields(_FEATURE_GEOMETRY, geometries))
    return _fields(_LAYER_FEATURE, body)


def runs(items: pa.Array, counts: Index) -> list[bytes]:
    """The items joined into runs of these many."""
    offsets = pa.array(np.append(0, np.cumsum(counts)), pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), b"").to_pylist()


def _field(first_byte: bytes, body: bytes) -> bytes:
    length, size = bytearray(), len(body)
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return first_byte + length + bytes([size]) + body


def _fields(first_byte: bytes, bodies: pa.Array) -> pa.Array:
    return _joined(first_byte, _varints(pc.binary_length(bodies).to_numpy()), bodies)


def _joined(*pieces: bytes | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, b"")


def _varints(numbers: np.ndarray, counts: Index | None = None) -> pa.Array:
    """Seven bits to a byte, with the top bit set on all but a number's last. An item has `counts` numbers."""
    sizes = np.ones(len(numbers), dtype=np.int32)
    longest = max(1, (int(numbers.max(initial=0)).bit_length() + 6) // 7)
    for place in range(1, longest):
        sizes += numbers >= 1 << 7 * place
    edges = np.zeros(len(numbers) + 1, dtype=np.int32)
    np.cumsum(sizes, out=edges[1:])
    data = np.empty(edges[-1], dtype=np.uint8)
    at, rest = edges[:-1], numbers
    for _ in range(longest):
        data[at] = rest & 127
        goes_on = np.flatnonzero(rest > 127)
        at, rest = at[goes_on], rest[goes_on] >> 7
        data[at] |= 128
        at = at + 1
    if counts is not None:
        edges = edges[np.append(0, np.cumsum(counts))]
    return pa.Array.from_buffers(pa.binary(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(data)])
