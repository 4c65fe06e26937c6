"""Most of a part's sums are zero, so each is stored as a count, a bit for each sum, and those that are not."""

import numpy as np

from fishway.table import Column, objects

_COUNT_BYTES = 2


def packed(sums: Column) -> Column:
    """Each row's little-endian doubles, of which all rows have as many, in the stored form."""
    if not len(sums):
        return sums
    # As whole numbers, so that a negative zero is kept.
    matrix = np.frombuffer(b"".join(sums.tolist()), "<i8").reshape(len(sums), -1)
    is_kept = matrix != 0
    count = matrix.shape[1].to_bytes(_COUNT_BYTES, "little")
    kept, ends = matrix[is_kept].tobytes(), (8 * np.cumsum(is_kept.sum(axis=1))).tolist()
    pieces = zip(np.packbits(is_kept, axis=1), [0, *ends], ends, strict=False)
    return objects(count + bits.tobytes() + kept[start:end] for bits, start, end in pieces)


def unpacked(stored: Column) -> Column:
    """The reverse of `packed`. Rows that other bundles wrote may have other counts."""
    counts = np.array(
        [int.from_bytes(row[:_COUNT_BYTES], "little") for row in stored.tolist()], dtype=np.int64
    )
    result = np.empty(len(stored), dtype=object)
    for count in np.unique(counts).tolist():
        rows, start = stored[counts == count].tolist(), _COUNT_BYTES + (count + 7) // 8
        bits = np.frombuffer(b"".join(row[_COUNT_BYTES:start] for row in rows), np.uint8).reshape(
            len(rows), -1
        )
        matrix = np.zeros((len(rows), count), "<i8")
        matrix[np.unpackbits(bits, axis=1, count=count).view(bool)] = np.frombuffer(
            b"".join(row[start:] for row in rows), "<i8"
        )
        result[counts == count] = objects(row.tobytes() for row in matrix)
    return result
