"""The Mapbox Vector Tile encoding, for the features of many tiles at once.

It is protocol buffers, where repeated fields can simply be joined. So a tile's layer is put together from
parts that were encoded apart, and no more than one group's features are ever in memory.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fishway.table import Column, Index, starts_run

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
    return _field(_TILE_LAYER, b"".join([_heading(name, tuple(keys)), *parts]))


@cache
def _heading(name: str, keys: tuple[str, ...]) -> bytes:
    names = [_field(_LAYER_NAME, name.encode()), *(_field(_LAYER_KEY, key.encode()) for key in keys)]
    return b"".join([_LAYER_VERSION_2, *names])


def values(column: pa.Array) -> pa.Array:
    """Each text, or whole number that is not negative, as an entry in a layer's table of values."""
    if pa.types.is_integer(column.type):
        return _fields(_LAYER_VALUE, _joined(_VALUE_INTEGER, _varints(column.to_numpy().astype(np.int64))))
    return _fields(_LAYER_VALUE, _fields(_VALUE_TEXT, column.cast(pa.binary())))


def tags(keys: Index, value_numbers: Index, counts: Index) -> pa.Array:
    """Each feature's tags, from the numbers of keys and of their values. A feature has `counts` of those."""
    pairs = np.empty(2 * len(keys), dtype=np.int32)
    pairs[0::2], pairs[1::2] = keys, value_numbers
    return _varints(pairs, 2 * counts)


def geometries(xy: Column, sizes: Index, feature: Index, dimensions: int) -> pa.Array:
    """Each feature's drawing commands.

    Args:
        xy: The vertices of every path, in order. A ring's last is not its first again.
        sizes: Each path's count of vertices.
        feature: The feature that each path belongs to.
    """
    first, first_path = np.cumsum(sizes) - sizes, np.flatnonzero(starts_run(feature))
    steps = xy.copy()
    steps[1:] -= xy[:-1]
    steps[first[first_path]] = xy[first[first_path]]
    zigzag = ((steps << 1) ^ (steps >> 31)).ravel()
    # A point has only the first of these commands, and a line the first two.
    commands = np.column_stack(np.broadcast_arrays(_MOVE_TO_ONE, (sizes - 1) << 3 | _LINE_TO, _CLOSE_PATH))
    before = 2 * np.column_stack([first, first + 1, first + sizes])
    numbers = _inserted(zigzag, before[:, : dimensions + 1].ravel(), commands[:, : dimensions + 1].ravel())
    return _varints(numbers, np.add.reduceat(2 * sizes + 1 + dimensions, first_path))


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
    # Most numbers take one byte, so the further bytes of the others are put in among the first bytes.
    data, long = numbers.astype(np.uint8), np.flatnonzero(numbers > 127)
    edges = np.arange(len(numbers) + 1) if counts is None else np.append(0, np.cumsum(counts))
    if len(long):
        data[long] |= 128
        further, owner = _further_bytes(numbers[long])
        data = _inserted(data, long[owner] + 1, further)
        edges += np.searchsorted(long[owner], edges)
    buffers = [None, pa.py_buffer(edges.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(edges) - 1, buffers)


def _further_bytes(numbers: Column) -> tuple[Column, Index | slice]:
    """All but the first byte of each number above 127, and the number that each is from."""
    further = (int(numbers.max()).bit_length() - 1) // 7
    if further == 1:
        return numbers >> 7, slice(None)
    rests = numbers[:, None] >> 7 * np.arange(1, further + 1)
    owner, rests = np.nonzero(rests)[0], rests[rests > 0]
    return rests & 127 | (rests > 127) << 7, owner


def _inserted(items: Column, before: Index, others: Column) -> Column:
    """As `np.insert`, which is slower for not knowing that the places are in order."""
    places = before + np.arange(len(before))
    is_item = np.ones(len(items) + len(others), dtype=bool)
    is_item[places] = False
    result = np.empty(len(is_item), items.dtype)
    result[is_item], result[places] = items, others
    return result
