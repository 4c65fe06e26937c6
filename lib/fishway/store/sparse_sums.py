"""Most lengths and areas above a crossing are zero, and are stored in one bit each."""

import numpy as np

from fishway.config import Config
from fishway.store import layout
from fishway.table import Column, Table, objects

_COUNT_BYTES = 2


def without_zeros(cfg: Config, totals: Table) -> Table:
    """Rows of `crossings_totals` with null for zero, and a mark for unknown. `crossings_vw` turns both back."""
    columns = {
        name: np.where(
            totals[name] == 0, np.nan, np.where(np.isnan(totals[name]), layout.UNKNOWN_TOTAL, totals[name])
        )
        for name in layout.measured_totals(cfg)
    }
    return totals.assign(**columns, **{layout.ZEROS_ARE_NULL: True})


def packed(sums: Column) -> Column:
    """Each row's little-endian doubles, of which all have as many, as a count, a bit for each and those not zero."""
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
